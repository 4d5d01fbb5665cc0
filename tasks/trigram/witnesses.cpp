#include "trigram/witnesses.h"

#include <algorithm>
#include <cmath>

namespace reel {

float Opinions::mixed() const {
  constexpr float kLstmShare = 0.6F;
  const float top = std::max(lstm, ngram.log_prob);
  return top + std::log(kLstmShare * std::exp(lstm - top) +
                        (1 - kLstmShare) * std::exp(ngram.log_prob - top));
}

std::array<float, Testimony::kClues> Testimony::clues() const {
  if (!is_heard) return {};
  const auto flag = [](bool holds) { return holds ? 1.0F : 0.0F; };
  const auto centred = [](float log_prob) { return log_prob / 4 + 1; };
  // Over a sentence both directions estimate the same probability. Word by word they do not, so the
  // backward models are set against a trigram that reads their way.
  const float ahead = forward.mixed() - trigram.log_prob;
  const float behind = backward.mixed() - backward.ngram.log_prob;
  return {1,
          ahead,
          behind,
          std::tanh(ahead),
          std::tanh(behind),
          forward.lstm - trigram.log_prob,
          forward.ngram.log_prob - trigram.log_prob,
          backward.lstm - backward.ngram.log_prob,
          centred(forward.mixed()),
          centred(unigram),
          std::exp(forward.lstm),
          std::exp(trigram.log_prob),
          flag(is_end),
          flag(trigram.order > 1),
          flag(trigram.order > 2),
          flag(forward.ngram.order > 1),
          flag(forward.ngram.order > 2),
          flag(forward.ngram.order > 3),
          flag(forward.ngram.order > 4)};
}

std::vector<std::vector<Testimony>> Witnesses::hear(Context& context,
                                                    std::span<const WordIds> sentences) const {
  const std::vector<BothWays> of_lstm = log_probs(lstm, context, sentences);
  std::vector<std::vector<Testimony>> heard(sentences.size());
  for (std::size_t i = 0; i < sentences.size(); ++i) {
    const auto end = static_cast<int>(sentences[i].size());
    NgramModel::History of_trigram = NgramModel::start();
    NgramModel::History before = of_trigram;
    NgramModel::History after = of_trigram;
    heard[i].resize(end + 1);
    for (int at = 0; at <= end; ++at) {
      const int word = word_at(sentences[i], at);
      Testimony& of_word = heard[i][at];
      of_word.forward = {of_lstm[i].forward[at], forward.advance(before, word)};
      of_word.trigram = trigram.advance(of_trigram, word);
      of_word.is_end = at == end;
      of_word.is_heard = can_hear(word);
      if (of_word.is_heard) of_word.unigram = trigram.unigram_log_prob(word);

      const int back = at < end ? end - 1 - at : end;
      heard[i][back].backward = {of_lstm[i].backward[back],
                                 backward.advance(after, word_at(sentences[i], back))};
    }
  }
  return heard;
}

}  // namespace reel
