#include <reel/tasks/score/calibration.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "data/limits.h"
#include "qa/parts.h"
#include "slots/slot_label.h"

namespace reel {
namespace {

/// A query, and the network's scores for its tokens.
struct Reply {
  Query query;
  std::array<std::vector<float>, 2> scores;

  float of(int start, int end) const { return (scores[0][start] + scores[1][end]) / 2; }
};

class QaPredictor final : public TextPredictor {
 public:
  explicit QaPredictor(std::shared_ptr<const QaParts> parts)
      : parts_(std::move(parts)),
        intents_(parts_->intents.labels),
        context_(parts_->pointer.encoder().context.device()) {}

  std::vector<Prediction> recognise(std::span<const std::string_view> texts) override {
    for (const std::string_view text : texts)
      check_token_count(tokenize(text, Splitting::words).size());
    std::vector<Prediction> predictions;
    for (const std::string_view text : texts) {
      const std::vector<Piece> pieces = parts_->pointer.encoder().pieces.cut(text);
      Prediction& prediction = predictions.emplace_back(Prediction{.text = std::string(text)});
      if (intents_.size() > 0) add_intents(prediction, pieces);
      add_entities(prediction, pieces);
    }
    return predictions;
  }

  const SlotValues* slot_values() const override { return &parts_->slot_values; }

  Labels labels() const override {
    std::set<std::string> types;
    for (const std::string& label : parts_->slots.labels) types.emplace(type_of_label(label));
    return {intents_.entries(), {types.begin(), types.end()}, parts_->threshold.has_value()};
  }

 private:
  std::vector<Reply> ask(const Questions& questions, std::span<const Piece> pieces) {
    std::vector<Reply> replies;
    std::vector<std::vector<int>> ids;
    ids.reserve(questions.texts.size());
    for (const std::string& question : questions.texts) {
      ids.push_back(replies.emplace_back(parts_->pointer.query(question, pieces)).query.ids);
    }
    auto scores = parts_->pointer.scores(context_, ids);
    for (auto [reply, own] : std::views::zip(replies, scores)) reply.scores = std::move(own);
    return replies;
  }

  void add_intents(Prediction& prediction, std::span<const Piece> pieces) {
    constexpr float kLeastOnTopic = 0.01;  // for the likeliest intent to hold, asked by itself
    std::vector<float> probabilities;
    for (const Reply& reply : ask(parts_->intents, pieces)) {
      const Query& query = reply.query;
      probabilities.push_back(static_cast<float>(probability_of(
          reply.of(query.yes, query.yes) - reply.of(query.no, query.no) + parts_->intents.shift)));
    }
    const bool on_topic = !pieces.empty() && std::ranges::max(probabilities) > kLeastOnTopic;
    const float total = std::ranges::fold_left(probabilities, 0.0F, std::plus());
    for (float& own : probabilities) own /= parts_->threshold ? 1 : std::max(total, 1.0F);
    rank(prediction, intents_, probabilities, on_topic, parts_->threshold);
  }

  /// The best stretch of whole words, if there is one.
  Entity best_span(const std::string& label, const Reply& reply,
                   std::span<const Piece> pieces) const {
    constexpr int kLongest = 30;
    const Query& query = reply.query;
    const Vocabulary& names = parts_->pointer.encoder().pieces.vocabulary();
    Entity best;
    for (int start = query.text; start < query.end; ++start) {
      for (int end = start; end < std::min(query.end, start + kLongest); ++end) {
        if (names[query.ids[start]].starts_with("##") ||
            names[query.ids[end + 1]].starts_with("##"))
          continue;
        const double confidence =
            probability_of(reply.of(start, end) - reply.of(Query::kNoAnswer, Query::kNoAnswer) +
                           parts_->slots.shift);
        if (confidence <= best.confidence) continue;
        best = {
            span_with_label(pieces[start - query.text].start, pieces[end - query.text].end, label),
            "", confidence};
      }
    }
    return best;
  }

  /// Where two overlap, the surer stays.
  void add_entities(Prediction& prediction, std::span<const Piece> pieces) {
    const std::vector<Reply> replies = ask(parts_->slots, pieces);
    std::vector<Entity> found;
    for (const auto [label, reply] : std::views::zip(parts_->slots.labels, replies))
      found.push_back(best_span(label, reply, pieces));
    std::ranges::stable_sort(found, std::greater(), &Entity::confidence);
    for (Entity& entity : found) {
      const Span& span = entity.span;
      const auto overlaps = [&](const Entity& kept) {
        return kept.span.start < span.end && span.start < kept.span.end;
      };
      if (entity.confidence < 0.5 || std::ranges::any_of(prediction.entities, overlaps)) continue;
      prediction.entities.push_back(std::move(entity));
    }
    std::ranges::sort(prediction.entities, {}, &Entity::span);
  }

  std::shared_ptr<const QaParts> parts_;
  Vocabulary intents_;
  Context context_;
};

}  // namespace

std::unique_ptr<TextPredictor> QaModel::predictor() const {
  return std::make_unique<QaPredictor>(parts_);
}

}  // namespace reel
