#include <reel/kernels/error.h>
#include <reel/tasks/data/tags.h>
#include <reel/tasks/score/calibration.h>
#include <reel/tasks/score/scores.h>
#include <reel/tasks/text/tokenizer.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>

namespace reel {
namespace {

double ratio(double part, double whole) { return whole == 0 ? 0 : part / whole; }

/// An average that is absent until it has a value.
class Mean {
 public:
  void add(double value) {
    sum_ += value;
    ++count_;
  }
  std::optional<double> value() const {
    if (count_ == 0) return std::nullopt;
    return sum_ / static_cast<double>(count_);
  }

 private:
  double sum_ = 0;
  std::int64_t count_ = 0;
};

using Counts = std::map<std::string, LabelScore>;

std::vector<LabelScore> table(const Counts& counts) {
  std::vector<LabelScore> rows;
  for (const auto& [label, row] : counts) {
    rows.push_back(row);
    rows.back().label = label;
  }
  return rows;
}

std::vector<Span> sorted(std::vector<Span> spans) {
  std::sort(spans.begin(), spans.end());
  return spans;
}

/// Returns whether the answer is right.
bool count_intent(const std::vector<std::string>& gold, const std::string& answer, Counts& counts) {
  for (const std::string& intent : gold) ++counts[intent].gold;
  if (answer.empty()) return false;
  const bool right = std::find(gold.begin(), gold.end(), answer) != gold.end();
  ++counts[answer].predicted;
  if (right) ++counts[answer].right;
  return right;
}

/// Both lists are sorted.
void count_spans(const std::vector<Span>& gold, const std::vector<Span>& answer, Counts& counts) {
  std::vector<Span> right;
  std::set_intersection(gold.begin(), gold.end(), answer.begin(), answer.end(),
                        std::back_inserter(right));
  for (const Span& span : gold) ++counts[span.label].gold;
  for (const Span& span : answer) ++counts[span.label].predicted;
  for (const Span& span : right) ++counts[span.label].right;
}

/// White-space words keep the figure the same however a model splits its text.
void count_tags(std::string_view text, const std::vector<Span>& gold,
                const std::vector<Span>& answer, Mean& accuracy) {
  const std::vector<Token> words = tokenize(text, Splitting::white_space);
  const std::vector<std::string> gold_tags = spans_to_tags(words, gold);
  const std::vector<std::string> answer_tags = spans_to_tags(words, answer);
  for (std::size_t i = 0; i < words.size(); ++i)
    accuracy.add(gold_tags[i] == answer_tags[i] ? 1 : 0);
}

std::optional<double> macro_f1(const std::vector<LabelScore>& rows) {
  Mean mean;
  for (const LabelScore& row : rows) {
    if (row.gold > 0) mean.add(row.f1());
  }
  return mean.value();
}

double micro_f1(const std::vector<LabelScore>& rows) {
  if (rows.empty()) return 1;  // nothing to find, and nothing found
  LabelScore total;
  for (const LabelScore& row : rows) {
    total.gold += row.gold;
    total.predicted += row.predicted;
    total.right += row.right;
  }
  return total.f1();
}

}  // namespace

double LabelScore::precision() const { return ratio(right, predicted); }
double LabelScore::recall() const { return ratio(right, gold); }
double LabelScore::f1() const { return ratio(2.0 * right, gold + predicted); }

Scores score(std::span<const Example> gold, std::span<const Answer> answers, Scored scored) {
  if (gold.size() != answers.size()) {
    throw Error("cannot score {} answers against {} examples", answers.size(), gold.size());
  }
  Counts intents;
  Counts slots;
  Mean intent_accuracy;
  std::vector<Forecast> forecasts;
  Mean sentence_accuracy;
  Mean tag_accuracy;
  for (std::size_t i = 0; i < gold.size(); ++i) {
    bool intent_right = true;
    if (scored.intents && !gold[i].intents.empty()) {
      intent_right = count_intent(gold[i].intents, answers[i].intent, intents);
      intent_accuracy.add(intent_right ? 1 : 0);
      forecasts.push_back({answers[i].confidence, intent_right});
    }
    if (scored.slots && gold[i].tagged) {
      const std::vector<Span> gold_spans = sorted(gold[i].spans);
      const std::vector<Span> answer_spans = sorted(answers[i].spans);
      count_spans(gold_spans, answer_spans, slots);
      count_tags(gold[i].text, gold_spans, answer_spans, tag_accuracy);
      sentence_accuracy.add(intent_right && gold_spans == answer_spans ? 1 : 0);
    }
  }

  Scores scores = {.examples = static_cast<int>(gold.size()),
                   .intent_accuracy = intent_accuracy.value(),
                   .sentence_accuracy = sentence_accuracy.value(),
                   .tag_accuracy = tag_accuracy.value(),
                   .intents = table(intents),
                   .slots = table(slots)};
  scores.intent_f1 = macro_f1(scores.intents);
  if (!forecasts.empty()) scores.calibration_error = calibration_error(forecasts);
  if (scores.sentence_accuracy) scores.slot_f1 = micro_f1(scores.slots);
  return scores;
}

std::vector<Figure> figures_of(const Scores& scores) {
  std::vector<Figure> figures;
  const auto add = [&](const char* name, std::optional<double> value) {
    if (value) figures.push_back({name, *value});
  };
  add("intent_accuracy", scores.intent_accuracy);
  add("intent_f1", scores.intent_f1);
  add("calibration_error", scores.calibration_error);
  add("slot_f1", scores.slot_f1);
  add("sentence_accuracy", scores.sentence_accuracy);
  add("tag_accuracy", scores.tag_accuracy);
  return figures;
}

}  // namespace reel
