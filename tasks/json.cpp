#include <reel/tasks/json.h>

#include <nlohmann/json.hpp>

#include "json_numbers.h"

namespace reel {
namespace {

using Json = nlohmann::ordered_json;

Json describe(const std::vector<LabelScore>& scores) {
  Json table = Json::object();
  for (const LabelScore& score : scores) {
    table[score.label] = {{"precision", score.precision()},
                          {"recall", score.recall()},
                          {"f1", score.f1()},
                          {"support", score.gold}};
  }
  return table;
}

Json describe(const std::vector<Figure>& figures) {
  Json object = Json::object();
  for (const auto& [name, value] : figures) object[name] = value;
  return object;
}

Json describe(const Scores& scores, const std::vector<Figure>& figures) {
  Json object = {{"examples", scores.examples}};
  object.update(describe(figures));
  if (!scores.intents.empty()) object["intents"] = describe(scores.intents);
  if (!scores.slots.empty()) object["slots"] = describe(scores.slots);
  for (const char* list : {"confusions", "mistakes"}) object[list] = Json::array();
  for (const auto& [gold, predicted, count] : scores.confusions) {
    object["confusions"].push_back(
        {{"expected", gold}, {"predicted", predicted}, {"count", count}});
  }
  for (const auto& [text, place, expected, predicted, confidence] : scores.mistakes) {
    object["mistakes"].push_back({{"text", text},
                                  {"place", place},
                                  {"expected", expected},
                                  {"predicted", predicted},
                                  {"confidence", rounded(confidence)}});
  }
  for (const Mistake& own : scores.value_mistakes) {
    object["value_mistakes"].push_back({{"text", own.text},
                                        {"place", own.place},
                                        {"expected", own.expected},
                                        {"predicted", own.predicted}});
  }
  return object;
}

/// The keys of a production's text and of its own productions.
struct GrammarLevel {
  const char *text, *list;
};

Json describe(const std::vector<Production>& productions, std::span<const GrammarLevel> levels) {
  Json all = Json::array();
  for (const Production& own : productions) {
    Json& object = all.emplace_back(
        Json{{levels[0].text, own.text}, {"count", own.count}, {"probability", own.probability}});
    if (!own.productions.empty())
      object[levels[0].list] = describe(own.productions, levels.subspan(1));
  }
  return all;
}

/// A file's name need not be UTF-8.
std::string line_of(const Json& object) {
  return object.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json describe(const Table& table) {
  Json rows = Json::array();
  for (const std::vector<Datum>& cells : table.rows) {
    Json& row = rows.emplace_back(Json::array());
    for (const Datum& cell : cells)
      row.push_back(cell.number ? Json(*cell.number) : Json(cell.text));
  }
  return {{"header", table.header}, {"rows", std::move(rows)}};
}

Json describe(const LinePlot& plot) {
  Json all = Json::array();
  for (const Series& series : plot.series)
    all.push_back({{"name", series.name}, {"points", series.points}});
  return {
      {"title", plot.title}, {"x", plot.x.label}, {"y", plot.y.label}, {"series", std::move(all)}};
}

Json describe(const HeatMap& map) {
  return {
      {"title", map.title}, {"rows", map.rows}, {"columns", map.columns}, {"values", map.values}};
}

void add(Json& object, const std::string& prefix, const Evaluation& evaluation) {
  object[prefix + "loss"] = evaluation.loss;
  for (const auto& [name, value] : evaluation.scores) object[prefix + name] = value;
}

}  // namespace

std::string to_json(const Scores& scores) { return line_of(describe(scores, figures_of(scores))); }

std::string to_json(const CrossValidation& result) {
  Json object = describe(result.pooled, result.means);
  object["deviations"] = describe(result.deviations);
  for (const std::vector<Figure>& run : result.runs) object["runs"].push_back(describe(run));
  return line_of(object);
}

std::string to_json(const DataStats& stats) {
  Json object = {{"examples", stats.examples}, {"intents", stats.intents}, {"slots", stats.slots}};
  for (const auto& [name, value] : figures_of(stats)) {
    object[name] = value == std::floor(value) ? Json(std::llround(value)) : Json(value);
  }
  object["conflicts"] = Json::array();
  for (const auto& [text, first, second] : stats.conflicts) {
    object["conflicts"].push_back({{"text", text},
                                   {"intents", Json::array({first.intents, second.intents})},
                                   {"places", Json::array({first.place, second.place})}});
  }
  return line_of(object);
}

std::string to_json(const Grammar& grammar) {
  constexpr std::array<GrammarLevel, 2> kIntents = {{{"intent", "templates"}, {"template", ""}}};
  constexpr std::array<GrammarLevel, 3> kSlots = {
      {{"slot", "values"}, {"value", "phrases"}, {"phrase", ""}}};
  return line_of({{"intents", describe(grammar.intents, kIntents)},
                  {"slots", describe(grammar.slots, kSlots)}});
}

std::string to_json(const TextScores& scores) {
  Json object = {{"tokens", scores.tokens}};
  for (const auto& [name, value] : figures_of(scores)) object[name] = value;
  return object.dump();
}

std::string to_json(const EpochReport& report) {
  Json object = {{"epoch", report.epoch}, {"seconds", report.seconds}};
  add(object, "", report.train);
  if (report.dev) add(object, "dev_", *report.dev);
  return object.dump();
}

std::string to_json(const kernels::cases::Conformance& report) {
  Json results = Json::object();
  for (const auto& [kernel, cases, failures] : report.kernels) {
    results[kernel] = {{"cases", cases}, {"failures", failures}};
  }
  return Json{{"device", report.device},
              {"passed", report.first_failure().empty()},
              {"kernels", std::move(results)}}
      .dump();
}

std::string to_json(const Comparison& comparison) {
  Json rows = Json::array();
  for (const MethodResult& result : comparison.results) {
    Json by_length = Json::object();
    for (std::size_t group = 0; group < kLengthGroups.size(); ++group) {
      if (result.by_length[group]) by_length[length_group_name(group)] = *result.by_length[group];
    }
    Json bins = Json::array();
    for (const auto& [margin, real] : result.bins) {
      bins.push_back({{"margin", margin},
                      {"real", real},
                      {"fitted", probability_of(result.calibration.log_odds(margin))}});
    }
    rows.push_back({{"features", result.features},
                    {"learner", result.learner},
                    {"accuracy", result.accuracy},
                    {"interval", result.interval},
                    {"by_length", std::move(by_length)},
                    {"calibration_error", result.calibration_error},
                    {"margins", std::move(bins)}});
  }
  return Json{{"examples", comparison.sentences},
              {"methods", std::move(rows)},
              {"skipped", comparison.skipped}}
      .dump();
}

std::string to_json(const Report& report) {
  Json object = {{"title", report.title}};
  for (const char* part : {"figures", "tables", "plots", "heat_maps"})
    object[part] = Json::object();
  for (const auto& [name, value] : report.figures) object["figures"][name] = value;
  for (const Report::Block& block : report.blocks) {
    if (const auto* table = std::get_if<Table>(&block))
      object["tables"][table->id] = describe(*table);
    if (const auto* plot = std::get_if<LinePlot>(&block))
      object["plots"][plot->id] = describe(*plot);
    if (const auto* map = std::get_if<HeatMap>(&block))
      object["heat_maps"][map->id] = describe(*map);
  }
  return object.dump();
}

std::string error_json(std::string_view message) { return line_of({{"error", message}}); }

}  // namespace reel
