#include <reel/tasks/score/calibration.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "data/labelled.h"
#include "data/limits.h"
#include "encoder/vector_cache.h"
#include "intent/floor.h"
#include "retriever/parts.h"
#include "slots/slot_label.h"

namespace reel {
namespace {

class RetrieverPredictor final : public TextPredictor {
 public:
  explicit RetrieverPredictor(std::shared_ptr<const RetrieverParts> parts)
      : parts_(std::move(parts)),
        memory_(parts_->memory),
        context_(parts_->context.device()),
        cache_(*memory_.encoder, context_,
               parts_->has_slots() ? std::optional(Splitting::words) : std::nullopt) {}

  std::vector<Prediction> recognise(std::span<const std::string_view> texts) override {
    for (const std::string_view text : texts)
      check_token_count(tokenize(text, Splitting::words).size());
    std::vector<Prediction> predictions;
    for (const auto some : texts | std::views::chunk(256)) {
      cache_.clear();
      cache_.add(some);
      for (const std::string_view text : some) {
        const std::vector<Token> tokens = tokenize(text, Splitting::words);
        Prediction& prediction = predictions.emplace_back(Prediction{.text = std::string(text)});
        if (parts_->intents.size() > 0) add_intents(prediction, tokens.empty());
        if (parts_->has_slots()) add_entities(prediction, tokens);
      }
    }
    return predictions;
  }

  const SlotValues* slot_values() const override { return &memory_.slot_values; }

  Labels labels() const override { return parts_->labels; }
  void explain() override { explains_ = true; }

 private:
  /// Every example votes for its intents, the nearer the louder.
  void add_intents(Prediction& prediction, bool is_empty) {
    constexpr float kSharpness = 20;
    constexpr float kOwnText = 1e4;  // so that adding an example corrects the answer to its text
    constexpr std::size_t kShown = 3;
    const std::vector<float> cosines =
        RetrieverParts::cosines(context_, *parts_->texts, cache_[prediction.text].text);
    std::vector<int> voters;
    for (int i = 0; i < std::ssize(cosines); ++i) {
      if (parts_->votes[i]) voters.push_back(i);
    }
    const auto shown = std::span(voters).first(std::min(kShown, voters.size()));
    std::ranges::partial_sort(voters, voters.begin() + std::ssize(shown), {},
                              [&](int i) { return std::pair(-cosines[i], i); });
    const float nearest = cosines[voters.front()];
    std::vector<float> shares(parts_->intents.size());
    float total = 0;
    for (const int i : voters) {
      const float vote = std::exp(kSharpness * (cosines[i] - nearest)) *
                         (memory_.examples[i].text == prediction.text ? kOwnText : 1);
      total += vote;
      for (const int intent : parts_->intents_of[i]) shares[intent] += vote;
    }
    const bool multi_label = parts_->labels.multi_label;
    if (!multi_label) {  // the winner is right more often than its share of the votes says
      for (float& share : shares) share *= std::sqrt(share);
      total = std::ranges::fold_left(shares, 0.0F, std::plus());
    }
    for (float& share : shares) share /= total;
    rank(prediction, parts_->intents, shares,
         !is_empty && nearest >= kLeastRelated && (multi_label || nearest >= memory_.floor),
         multi_label ? std::optional(memory_.settings.threshold) : std::nullopt);
    for (const int i : explains_ ? shown : shown.first(0)) {
      prediction.examples.push_back(
          {memory_.examples[i].text, memory_.examples[i].intents, cosines[i]});
    }
  }

  void add_entities(Prediction& prediction, std::span<const Token> tokens) {
    constexpr Index kWordsAtOnce = 32;
    SpanSearch::Path path(parts_->spans);
    // The words of an example of the very same text are likelier than any others.
    const auto same =
        std::ranges::equal_range(memory_.examples, prediction.text, {}, &Example::text);
    const auto tagged = std::ranges::find_if(same, is_tagged);
    Index own_word =
        tagged == same.end() ? kNone : parts_->first_words[tagged - memory_.examples.begin()];
    for (const auto words : std::span(cache_[prediction.text].words) |
                                std::views::chunk(kWordsAtOnce * cache_.width())) {
      std::vector<float> cosines = RetrieverParts::cosines(context_, *parts_->words, words);
      for (const auto own : std::span(cosines) | std::views::chunk(parts_->spans.words())) {
        if (own_word != kNone) own[own_word++] += 1;
        path.add(own);
      }
    }
    for (const auto& [first, last, known, lead] : path.matches()) {
      const Span span =
          span_with_label(tokens[first].start, tokens[last - 1].end, known->span.label);
      prediction.entities.push_back({span, "", probability_of(6 * lead - 1),
                                     explains_ ? memory_.examples[known->example].text : ""});
    }
  }

  std::shared_ptr<const RetrieverParts> parts_;
  const Memory& memory_;
  Context context_;
  VectorCache cache_;
  bool explains_ = false;
};

}  // namespace

std::unique_ptr<TextPredictor> Retriever::predictor() const {
  return std::make_unique<RetrieverPredictor>(parts_);
}

}  // namespace reel
