#include <reel/tasks/report/evaluation.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <map>
#include <ranges>

namespace reel {
namespace {

Datum percent(double share) { return {100 * share, ".1f"}; }
Datum count(int number) { return {static_cast<double>(number), ".0f"}; }

void add_labels(Report& report, const std::string& kind, const std::vector<LabelScore>& scores) {
  if (scores.empty()) return;
  Table table{kind + "s", {kind, "precision", "recall", "F1", "support"}};
  for (const LabelScore& own : scores) {
    table.rows.push_back({brief(own.label), percent(own.precision()), percent(own.recall()),
                          percent(own.f1()), count(own.gold)});
  }
  report.add(Heading{"Each " + kind});
  report.add(table);
}

void add_curves(Report& report, std::span<const EpochReport> history) {
  if (history.empty()) return;
  LinePlot losses{"losses", "Loss", {"epoch"}, {"loss", true}};
  LinePlot scores{"scores", "Scores", {"epoch"}, {"per cent"}};
  const auto add = [](LinePlot& plot, const std::string& name, int epoch, double value) {
    auto series = std::ranges::find(plot.series, name, &Series::name);
    if (series == plot.series.end()) series = plot.series.insert(series, {name});
    series->points.push_back({static_cast<double>(epoch), value});
  };
  const auto add_all = [&](const char* side, int epoch, const Evaluation& evaluation) {
    add(losses, side, epoch, evaluation.loss);
    for (const auto& [name, value] : evaluation.scores)
      add(scores, fmt::format("{}, {}", name, side), epoch, 100 * value);
  };
  for (const EpochReport& epoch : history) {
    add_all("training", epoch.epoch, epoch.train);
    if (epoch.dev) add_all("dev", epoch.epoch, *epoch.dev);
  }
  report.add(Heading{"Learning curves"});
  report.say(
      "Of the network alone. Training is measured with dropout and augmentation, so it may look "
      "worse than dev.");
  report.add(losses);
  report.add(scores);
}

/// All of them if they are few, and else those in the commonest confusions.
std::vector<std::string> intents_to_show(const Scores& scores) {
  constexpr std::size_t kMost = 30;
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (!std::ranges::contains(names, name)) names.push_back(name);
  };
  if (scores.intents.size() <= kMost) {
    for (const LabelScore& own : scores.intents) add(own.label);
  }
  for (const Confusion& confusion : scores.confusions) {
    if (names.size() + 2 > kMost) break;
    add(confusion.gold);
    add(confusion.predicted);
  }
  return names;
}

void add_matrix(Report& report, const Scores& scores) {
  if (scores.confusions.empty()) return;
  const std::vector<std::string> names = intents_to_show(scores);
  std::map<std::pair<std::string, std::string>, int> counts;
  for (const LabelScore& own : scores.intents) counts[{own.label, own.label}] = own.right;
  for (const auto& [gold, predicted, times] : scores.confusions) counts[{gold, predicted}] = times;
  HeatMap map{.id = "confusion-matrix",
              .title = "Examples, by their intent and the model's",
              .x_label = "predicted intent",
              .y_label = "right intent",
              .columns = names,
              .rows = names,
              .limit = 2.0 * scores.confusions.front().count,
              .of_counts = true};
  for (const std::string& gold : names) {
    std::vector<double>& row = map.values.emplace_back();
    for (const std::string& predicted : names) row.push_back(counts[{gold, predicted}]);
  }
  report.add(Heading{"Confusion matrix"});
  if (names.size() < scores.intents.size()) {
    report.say(fmt::format("Of {} intents, these are the {} in the commonest confusions.",
                           scores.intents.size(), names.size()));
  }
  report.add(map);
}

void add_reliability(Report& report, const Scores& scores) {
  if (scores.intent_forecasts.empty() && scores.slot_forecasts.empty()) return;
  report.add(Heading{"Reliability"});
  report.say(
      "The answers are grouped by their confidence. Where a dot lies under the line, the model is "
      "too sure of itself.");
  const auto add = [&](const std::string& kind, std::span<const Forecast> forecasts) {
    if (forecasts.empty()) return;
    report.add(LinePlot{
        kind + "-reliability",
        "Confidence in " + kind,
        {.label = "confidence", .range = Point{0, 1}},
        {.label = "share that is right", .range = Point{0, 1}},
        {{"groups of 10 or more", reliability(forecasts), true}, {"perfect", {{0, 0}, {1, 1}}}}});
  };
  add("intents", scores.intent_forecasts);
  add("slots", scores.slot_forecasts);
}

void add_value_mistakes(Report& report, const Scores& scores, std::size_t most) {
  if (scores.value_mistakes.empty()) return;
  report.add(Heading{"The first wrong values"});
  for (const Mistake& own : scores.value_mistakes | std::views::take(most)) {
    report.add(Verbatim{fmt::format("{}\n  expected  {}\n  predicted {}", brief(own.text),
                                    brief(own.expected), brief(own.predicted))});
  }
}

void add_mistakes(Report& report, const Scores& scores) {
  if (scores.mistakes.empty()) return;
  Table mistakes{"mistakes", {"confidence", "expected", "predicted", "text"}};
  for (const Mistake& own : scores.mistakes) {
    mistakes.rows.push_back(
        {{own.confidence, ".2f"}, brief(own.expected), brief(own.predicted), brief(own.text)});
  }
  report.add(Heading{"The most confident mistakes"});
  report.add(mistakes);
}

}  // namespace

std::string brief(const std::string& text) {
  constexpr int kLongest = 160;
  std::string shown(substring(text, 0, kLongest));
  std::ranges::replace(shown, '\n', ' ');
  if (shown.empty()) return "(none)";
  return shown.size() < text.size() ? shown + "…" : shown;
}

void add_tables(Report& report, const Scores& scores, std::size_t most_confusions) {
  add_labels(report, "intent", scores.intents);
  add_labels(report, "slot", scores.slots);
  add_value_mistakes(report, scores, most_confusions);
  if (scores.confusions.empty()) return;
  Table confusions{"confusions", {"right intent", "predicted", "times"}};
  for (const auto& [gold, predicted, times] : scores.confusions) {
    if (confusions.rows.size() < most_confusions)
      confusions.rows.push_back({brief(gold), brief(predicted), count(times)});
  }
  report.add(Heading{"The commonest confusions"});
  report.add(confusions);
}

Report evaluation_report(std::string title, const std::vector<Figure>& figures,
                         const Scores& scores, std::span<const EpochReport> history) {
  Report report{.title = std::move(title), .figures = figures};
  Table summary{"summary", {fmt::format("on {} examples", scores.examples), "per cent"}};
  for (const auto& [name, value] : figures) summary.rows.push_back({name, percent(value)});
  if (!figures.empty()) report.add(summary);
  add_matrix(report, scores);
  add_reliability(report, scores);
  add_curves(report, history);
  add_tables(report, scores, 30);
  add_mistakes(report, scores);
  return report;
}

}  // namespace reel
