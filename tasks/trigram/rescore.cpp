#include <reel/tasks/score/word_errors.h>
#include <reel/tasks/trigram/rescore.h>

#include <algorithm>
#include <ranges>

#include "trigram/fit_weights.h"
#include "trigram/parts.h"

namespace reel {
namespace {

enum Term { recogniser, forward, backward, unigram, real_odds, words, unknown_words, spelling };

/// In the order of Term. They were tuned on LibriSpeech's dev-clean, with a model of novels.
constexpr std::array kUsualWeights =
    std::to_array<std::pair<std::string_view, double>>({{"recogniser", 1},
                                                        {"forward", 0.19},
                                                        {"backward", 0.37},
                                                        {"unigram", -0.63},
                                                        {"real_odds", 0.33},
                                                        {"words", -3.4},
                                                        {"unknown_words", -0.54},
                                                        {"spelling", 0.088}});
constexpr Index kTerms = kUsualWeights.size();

constexpr int kSpellingOrder = 5;

WordIds bytes_of(std::string_view word) {
  WordIds bytes;
  for (const unsigned char byte : word) bytes.push_back(kSentenceEnd + 1 + byte);
  return bytes;
}

NgramModel spelling_of(const Vocabulary& vocabulary) {
  std::vector<WordIds> spelt;
  for (const std::string& word : vocabulary.entries()) spelt.push_back(bytes_of(word));
  return estimate_kneser_ney(spelt, kSpellingOrder);
}

}  // namespace

Rescorer::Rescorer(TrigramModel model)
    : model_(std::move(model)),
      context_(model_.parts().context.device()),
      spelling_(spelling_of(model_.parts().words)),
      weights_(std::from_range, kUsualWeights | std::views::transform([](const auto& usual) {
                                  return Figure{std::string(usual.first), usual.second};
                                })) {
  if (model_.parts().witnesses) return;
  // These balance the witnesses' terms, which a direct model lacks.
  for (const Term term : {forward, backward, unigram, words, unknown_words, spelling})
    weights_[term].value = 0;
}

std::vector<double> Rescorer::terms_of(const NbestList& list) {
  const TrigramParts& parts = model_.parts();
  std::vector<std::vector<SpokenWord>> spoken;
  std::vector<WordIds> sentences;
  sentences.reserve(list.hypotheses.size());
  for (const Hypothesis& hypothesis : list.hypotheses) {
    sentences.push_back(ids_of(spoken.emplace_back(spoken_words(hypothesis.text)), parts.words));
  }
  const Hearing hearing = parts.hear(context_, std::move(sentences));
  const std::vector<std::vector<float>> log_odds = parts.log_odds(context_, hearing);

  std::vector<double> all(spoken.size() * kTerms);
  for (std::size_t i = 0; i < spoken.size(); ++i) {
    double* terms = &all[i * kTerms];
    terms[recogniser] = list.hypotheses[i].score;
    terms[real_odds] = total_of(log_odds[i]);
    terms[words] = static_cast<double>(spoken[i].size());
    for (int at = 0; at <= std::ssize(spoken[i]); ++at) {
      const int word = word_at(hearing.sentences[i], at);
      if (word == kUnknownWord || (parts.witnesses && !parts.witnesses->forward.knows(word))) {
        terms[unknown_words] += 1;
        terms[spelling] += spelling_.log_prob(bytes_of(spoken[i][at].text));
      } else if (parts.witnesses) {
        terms[unigram] += parts.witnesses->forward.unigram_log_prob(word);
        terms[forward] += hearing.testimony[i][at].forward.mixed();
        terms[backward] += hearing.testimony[i][at].backward.mixed();
      }
    }
  }
  for (std::size_t i = all.size(); i-- > 0;) all[i] -= all[i % kTerms];
  return all;
}

void Rescorer::tune(std::span<const NbestList> lists, std::span<const std::string> references) {
  if (lists.size() != references.size())
    throw Error("cannot tune {} lists on {} references", lists.size(), references.size());
  std::vector<std::vector<double>> terms;
  std::vector<std::vector<double>> errors(lists.size());
  for (std::size_t i = 0; i < lists.size(); ++i) {
    terms.push_back(terms_of(lists[i]));
    for (const Hypothesis& hypothesis : lists[i].hypotheses) {
      errors[i].push_back(static_cast<double>(word_errors(hypothesis.text, references[i]).errors));
    }
  }
  const std::vector<double> found = fit_weights(std::move(terms), errors, kTerms);
  for (Index term = 0; term < kTerms; ++term)
    weights_[term].value = found[term] / std::max(std::abs(found[recogniser]), 1e-9);
}

std::vector<std::size_t> Rescorer::choose(std::span<const NbestList> lists) {
  std::vector<std::size_t> chosen;
  for (const NbestList& list : lists) {
    const std::vector<double> terms = terms_of(list);
    std::vector<double> sums(list.hypotheses.size());
    for (std::size_t i = 0; i < terms.size(); ++i)
      sums[i / kTerms] += weights_[i % kTerms].value * terms[i];
    chosen.push_back(std::ranges::max_element(sums) - sums.begin());
  }
  return chosen;
}

}  // namespace reel
