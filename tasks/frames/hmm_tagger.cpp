// The aligner's HMM as a tagger of text that has no frame.

#include <reel/tasks/frames/aligner.h>

#include <cmath>
#include <map>
#include <set>

#include "data/limits.h"
#include "frames/alignment.h"
#include "slots/slot_label.h"
#include "slots/slot_values.h"

namespace reel::frames {
namespace {

/// The best way to say the words up to some position that ends with a given symbol.
struct Ending {
  double score = -HUGE_VAL;
  int start = 0;     // of that symbol's words
  int previous = 0;  // the symbol before them
};

class HmmTagger final : public TextPredictor {
 public:
  HmmTagger(Alignment alignment, const Dataset& aligned)
      : alignment_(std::move(alignment)),
        labels_{.slot_types = labels_of(aligned.examples).slot_types},
        values_(SlotValues::learn(aligned.examples, aligned.hints)) {
    for (const Utterance& own : alignment_.corpus.utterances) {
      ++intents_[own.intent].count;
      for (const Filler& filler : own.fillers) intents_[own.intent].slots.insert(filler.slot);
    }
  }

  Labels labels() const override { return labels_; }

 private:
  struct Intent {
    int count = 0;
    std::set<int> slots;
  };
  using Endings = std::vector<std::map<int, Ending>>;  // by position and symbol

  const SlotValues* slot_values() const override { return &values_; }

  std::vector<Prediction> recognise(std::span<const std::string_view> texts) override {
    std::vector<Prediction> predictions;
    for (const std::string_view text : texts)
      predictions.push_back({.text = std::string(text), .entities = entities_of(text)});
    return predictions;
  }

  /// By Viterbi's algorithm. The edge is a last word.
  Endings decode(std::span<const int> words, int intent,
                 std::span<const std::vector<double>> phrases) const {
    const auto length = static_cast<int>(words.size());
    Endings endings(length + 2);
    endings[0][kEdge].score = std::log(intents_.at(intent).count);
    for (int start = 0; start <= length; ++start) {
      const auto enter = [&](int symbol) {
        Ending best{.start = start};
        for (const auto& [previous, own] : endings[start]) {
          const double score = own.score + alignment_.hmm.step(intent, previous, symbol);
          if (score > best.score) best = {score, start, previous};
        }
        return best;
      };
      const int word = start < length ? words[start] : kEdge;
      endings[start + 1][word] = enter(word);
      for (const int slot : intents_.at(intent).slots) {
        const Ending entered = enter(symbol_of(slot));
        for (int i = 0; i < kLongestPhrase && start + i < length; ++i) {
          Ending& own = endings[start + i + 1][symbol_of(slot)];
          const double score = entered.score + phrases[slot][start * kLongestPhrase + i];
          if (score > own.score) own = {score, start, entered.previous};
        }
      }
    }
    return endings;
  }

  std::vector<Entity> entities_of(std::string_view text) const {
    const auto& [corpus, hmm] = alignment_;
    const std::vector<Token> tokens = tokenize(text, Splitting::words);
    check_token_count(tokens.size());
    const std::vector<int> words = corpus.utterance_of(tokens).words;
    std::vector<std::vector<double>> phrases;
    phrases.reserve(corpus.slots.size());
    for (int slot = 0; slot < corpus.slots.size(); ++slot)
      phrases.push_back(hmm.phrases(words, slot, std::nullopt));
    Endings best;
    for (const auto& [intent, unused] : intents_) {
      Endings own = decode(words, intent, phrases);
      if (best.empty() || own.back().at(kEdge).score > best.back().at(kEdge).score)
        best = std::move(own);
    }
    std::vector<Entity> entities;
    for (int end = static_cast<int>(best.size()) - 1, symbol = kEdge; end > 0;) {
      const Ending& own = best[end].at(symbol);
      if (symbol < kEdge) {
        const std::string& label = corpus.slots[slot_of(symbol)];
        entities.push_back(
            {.span = span_with_label(tokens[own.start].start, tokens[end - 1].end, label),
             .confidence = 1});
      }
      end = own.start;
      symbol = own.previous;
    }
    std::ranges::reverse(entities);
    return entities;
  }

  Alignment alignment_;
  Labels labels_;
  SlotValues values_;
  std::map<int, Intent> intents_;
};

}  // namespace
}  // namespace reel::frames

std::unique_ptr<reel::TextPredictor> reel::aligner_alone(Dataset data,
                                                         const ModelListener& listener) {
  frames::Alignment alignment = frames::align(data.examples, listener);
  return std::make_unique<frames::HmmTagger>(std::move(alignment), data);
}
