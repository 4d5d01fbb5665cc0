#include <reel/tasks/text/spoken.h>

#include "data/limits.h"
#include "trigram/parts.h"

namespace reel {

TrigramPredictor::TrigramPredictor(TrigramModel model)
    : model_(std::move(model)), context_(model_.parts().context.device()) {}

Labels TrigramPredictor::labels() const {
  return {{std::string(kFakeLabel), std::string(kRealLabel)}};
}

std::vector<Prediction> TrigramPredictor::recognise(std::span<const std::string_view> texts) {
  const TrigramParts& parts = model_.parts();
  std::vector<Prediction> predictions;
  std::vector<WordIds> sentences;
  for (const std::string_view text : texts) {
    std::vector<SpokenWord> words = spoken_words(text);
    check_token_count(words.size());
    sentences.push_back(ids_of(words, parts.words));
    std::vector<Evidence>& evidence =
        predictions.emplace_back(Prediction{.text = std::string(text)}).evidence;
    for (auto& [word, start, end] : words) evidence.push_back({std::move(word), start, end});
    const int end = words.empty() ? 0 : words.back().end;
    evidence.push_back({"", end, end});
  }

  const Hearing hearing = parts.hear(context_, std::move(sentences));
  const std::vector<std::vector<float>> log_odds = parts.log_odds(context_, hearing);
  const Vocabulary intents(labels().intents);
  for (std::size_t i = 0; i < texts.size(); ++i) {
    Prediction& prediction = predictions[i];
    for (std::size_t at = 0; at < log_odds[i].size(); ++at)
      prediction.evidence[at].log_odds = log_odds[i][at];
    const auto real = static_cast<float>(probability_of(total_of(log_odds[i])));
    prediction.ranking = rank_intents(intents, std::array{1 - real, real});
    const auto is_heard = [&](int word) {
      return parts.witnesses ? parts.witnesses->can_hear(word) : word != kUnknownWord;
    };
    if (std::ranges::none_of(hearing.sentences[i], is_heard)) fall_back(prediction.ranking);
  }
  return predictions;
}

}  // namespace reel
