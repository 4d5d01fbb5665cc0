#include <reel/tasks/json.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace reel {
namespace {

using Json = nlohmann::ordered_json;

/// Six decimals are about all that fp32 has.
double rounded(double confidence) { return std::round(confidence * 1e6) / 1e6; }

Json describe(const RankedIntent& intent) {
  return {{"name", intent.name}, {"confidence", rounded(intent.confidence)}};
}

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

std::string to_json(const Prediction& prediction) {
  Json ranking = Json::array();
  for (const RankedIntent& intent : prediction.ranking) ranking.push_back(describe(intent));
  Json entities = Json::array();
  for (const auto& [span, value, confidence] : prediction.entities) {
    entities.push_back({{"entity", span.label},
                        {"start", span.start},
                        {"end", span.end},
                        {"value", value},
                        {"confidence_entity", rounded(confidence)}});
  }
  // Rasa answers so when it has no intent classifier.
  const Json intent = ranking.empty() ? Json{{"name", nullptr}, {"confidence", 0.0}} : ranking[0];
  Json object{{"text", prediction.text},
              {"intent", intent},
              {"intent_ranking", std::move(ranking)},
              {"entities", std::move(entities)}};
  for (const auto& [word, start, end, log_odds] : prediction.evidence) {
    object["evidence"].push_back(
        {{"word", word}, {"start", start}, {"end", end}, {"log_odds", rounded(log_odds)}});
  }
  return object.dump();
}

std::string to_json(const Scores& scores) {
  Json object = {{"examples", scores.examples}};
  for (const auto& [name, value] : figures_of(scores)) object[name] = value;
  if (!scores.intents.empty()) object["intents"] = describe(scores.intents);
  if (!scores.slots.empty()) object["slots"] = describe(scores.slots);
  return object.dump();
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

std::string error_json(std::string_view message) {
  return Json{{"error", message}}.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace reel
