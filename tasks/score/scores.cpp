#include <fmt/format.h>
#include <reel/kernels/error.h>
#include <reel/tasks/data/tags.h>
#include <reel/tasks/score/calibration.h>
#include <reel/tasks/score/scores.h>
#include <reel/tasks/text/tokenizer.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>

#include "data/labelled.h"
#include "score/value_scores.h"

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

bool holds(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::contains(names, name);
}

/// How one side of an answer did.
struct Verdict {
  bool right = true;
  double confidence = 0;  // in what was wrong
};

class IntentScorer {
 public:
  Verdict add(const Example& gold, const Answer& answer) {
    if (gold.intents.empty() && !(gold.has_intent_set && answer.intents)) return {};
    fallback_rate_.add(answer.fell_back ? 1 : 0);
    if (holds(gold.intents, kOutOfScope)) {
      out_of_scope_recall_.add(answer.fell_back ? 1 : 0);
      return {answer.fell_back, answer.fell_back ? 0 : answer.confidence};
    }
    const bool best_is_right = holds(gold.intents, answer.intent);
    forecasts_.push_back({answer.confidence, best_is_right});
    if (!gold.intents.empty()) {
      accuracy_.add(best_is_right ? 1 : 0);
      accuracy_with_fallback_.add(best_is_right && !answer.fell_back ? 1 : 0);
    }
    multi_label_ = answer.intents.has_value();
    const std::size_t found =
        count(gold.intents, answer.intents.value_or(std::vector{answer.intent}));
    const bool right = multi_label_
                           ? found == gold.intents.size() && found == answer.intents->size()
                           : best_is_right;
    if (!right && !multi_label_) ++confusions_[{gold.intents.front(), answer.intent}];
    return {right, best_is_right ? 0 : answer.confidence};
  }

  void write(Scores& scores) {
    scores.intent_accuracy = accuracy_.value();
    scores.intents = table(counts_);
    scores.intent_f1 = multi_label_ ? micro_f1(scores.intents) : macro_f1(scores.intents);
    scores.fallback_rate = fallback_rate_.value();
    scores.accuracy_with_fallback = accuracy_with_fallback_.value();
    scores.out_of_scope_recall = out_of_scope_recall_.value();
    if (!forecasts_.empty()) scores.calibration_error = calibration_error(forecasts_);
    scores.intent_forecasts = std::move(forecasts_);
    for (const auto& [pair, times] : confusions_)
      scores.confusions.push_back({pair.first, pair.second, times});
    std::ranges::stable_sort(scores.confusions, std::greater(), &Confusion::count);
  }

 private:
  /// Returns how many of those said are right.
  std::size_t count(const std::vector<std::string>& gold, const std::vector<std::string>& said) {
    std::size_t found = 0;
    for (const std::string& intent : gold) ++counts_[intent].gold;
    for (const std::string& intent : said) {
      if (intent.empty()) continue;
      ++counts_[intent].predicted;
      if (!holds(gold, intent)) continue;
      ++counts_[intent].right;
      ++found;
    }
    return found;
  }

  Counts counts_;
  std::map<std::pair<std::string, std::string>, int> confusions_;
  Mean accuracy_, accuracy_with_fallback_, fallback_rate_, out_of_scope_recall_;
  std::vector<Forecast> forecasts_;
  bool multi_label_ = false;
};

auto identity_of(const Span& span) {
  return std::tie(span.start, span.end, span.label, span.role, span.group);
}

std::vector<Span> sorted(std::vector<Span> spans) {
  std::ranges::sort(spans);
  return spans;
}

class SlotScorer {
 public:
  Verdict add(const Example& example, const Answer& answer) {
    const std::vector<Span> gold = sorted(example.spans);
    std::vector<bool> found(gold.size());
    Verdict verdict{.right = gold.size() == answer.spans.size()};
    for (const Span& span : gold) ++counts_[span.label].gold;
    for (std::size_t i = 0; i < answer.spans.size(); ++i) {
      const Span& span = answer.spans[i];
      const auto at = std::ranges::lower_bound(gold, identity_of(span), {}, identity_of);
      const bool right = at != gold.end() && same_slot(*at, span) && !found[at - gold.begin()];
      if (right) found[at - gold.begin()] = true;
      ++counts_[span.label].predicted;
      counts_[span.label].right += right ? 1 : 0;
      verdict.right = verdict.right && right;
      if (answer.span_confidences.empty()) continue;
      forecasts_.push_back({answer.span_confidences[i], right});
      if (!right) verdict.confidence = std::max(verdict.confidence, answer.span_confidences[i]);
    }
    count_tags(example.text, gold, sorted(answer.spans), tag_accuracy_);
    return verdict;
  }

  void write(Scores& scores) {
    scores.slots = table(counts_);
    scores.slot_f1 = micro_f1(scores.slots);
    scores.tag_accuracy = tag_accuracy_.value();
    if (!forecasts_.empty()) scores.slot_calibration_error = calibration_error(forecasts_);
    scores.slot_forecasts = std::move(forecasts_);
  }

 private:
  Counts counts_;
  Mean tag_accuracy_;
  std::vector<Forecast> forecasts_;
};

/// `spans` without those that are also in `others`.
std::string describe(std::string_view text, const std::vector<std::string>& intents,
                     const std::vector<Span>& spans, const std::vector<Span>& others) {
  std::string line = fmt::format("{}", fmt::join(intents, "+"));
  for (const Span& span : spans) {
    if (std::ranges::any_of(others, [&](const Span& other) { return same_slot(span, other); }))
      continue;
    line += fmt::format("{}[{}]({}{}{})", line.empty() ? "" : " ",
                        substring(text, span.start, span.end), span.label,
                        span.role.empty() ? "" : ' ' + span.role,
                        span.group.empty() ? "" : ' ' + span.group);
  }
  return line;
}

struct Slip {
  std::size_t example;
  Verdict intent, slots;

  double confidence() const { return std::max(intent.confidence, slots.confidence); }
};

/// It names only what differs.
Mistake mistake_of(const Slip& slip, const Example& gold, const Answer& answer) {
  const std::vector<std::string> no_intents;
  const std::vector<Span> no_spans;
  const std::vector<std::string> said = answer.intents.value_or(std::vector{answer.intent});
  return {gold.text, gold.place,
          describe(gold.text, slip.intent.right ? no_intents : gold.intents,
                   slip.slots.right ? no_spans : gold.spans, answer.spans),
          describe(gold.text, slip.intent.right ? no_intents : said,
                   slip.slots.right ? no_spans : answer.spans, gold.spans),
          slip.confidence()};
}

}  // namespace

double LabelScore::precision() const { return ratio(right, predicted); }
double LabelScore::recall() const { return ratio(right, gold); }
double LabelScore::f1() const { return ratio(2.0 * right, gold + predicted); }

bool same_slot(const Span& a, const Span& b) { return identity_of(a) == identity_of(b); }

Scores score(std::span<const Example> gold, std::span<const Answer> answers, Scored scored) {
  constexpr std::size_t kMostMistakes = 50;
  if (gold.size() != answers.size()) {
    throw Error("cannot score {} answers against {} examples", answers.size(), gold.size());
  }
  IntentScorer intents;
  SlotScorer slots;
  Mean sentence_accuracy;
  std::vector<Slip> slips;
  // Among frames, the only examples that count as tagged may be those without slots.
  const bool only_frames =
      std::ranges::any_of(gold, has_frame) && std::ranges::all_of(gold, [](const Example& own) {
        return !own.tagged || own.spans.empty();
      });
  for (std::size_t i = 0; i < gold.size(); ++i) {
    Slip slip{i};
    if (scored.intents) slip.intent = intents.add(gold[i], answers[i]);
    if (scored.slots && gold[i].tagged && !only_frames) {
      slip.slots = slots.add(gold[i], answers[i]);
      sentence_accuracy.add(slip.intent.right && slip.slots.right ? 1 : 0);
    }
    if (!slip.intent.right || !slip.slots.right) slips.push_back(slip);
  }

  Scores scores{.examples = static_cast<int>(gold.size()),
                .sentence_accuracy = sentence_accuracy.value()};
  intents.write(scores);
  if (scores.sentence_accuracy) slots.write(scores);
  if (scored.slots) score_values(gold, answers, scores);
  std::ranges::stable_sort(slips, std::greater(), &Slip::confidence);
  for (const Slip& slip : std::span(slips).first(std::min(kMostMistakes, slips.size()))) {
    scores.mistakes.push_back(mistake_of(slip, gold[slip.example], answers[slip.example]));
  }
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
  add("fallback_rate", scores.fallback_rate);
  add("accuracy_with_fallback", scores.accuracy_with_fallback);
  add("out_of_scope_recall", scores.out_of_scope_recall);
  add("slot_f1", scores.slot_f1);
  add("slot_calibration_error", scores.slot_calibration_error);
  add("sentence_accuracy", scores.sentence_accuracy);
  add("tag_accuracy", scores.tag_accuracy);
  add("value_accuracy", scores.value_accuracy);
  add("frame_f1", scores.frame_f1);
  return figures;
}

std::vector<Figure> headline_of(const Scores& scores, bool multi_label) {
  std::vector<Figure> figures = figures_of(scores);
  std::erase_if(figures, [&](const Figure& figure) {
    return figure.name != "slot_f1" &&
           figure.name != (multi_label ? "intent_f1" : "intent_accuracy");
  });
  return figures;
}

}  // namespace reel
