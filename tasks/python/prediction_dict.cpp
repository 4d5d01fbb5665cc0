#include "python/prediction_dict.h"

#include <pybind11/pybind11.h>

#include <algorithm>

#include "json_numbers.h"

namespace reel::python {
namespace {

namespace py = pybind11;

template <std::size_t Size>
struct Key {
  constexpr Key(const char (&given)[Size]) { std::ranges::copy(given, letters); }
  char letters[Size]{};
};

py::object value_of(py::handle value) { return py::reinterpret_borrow<py::object>(value); }
py::object value_of(const std::string& text) { return py::str(text); }
py::object value_of(int number) { return py::int_(number); }
py::object value_of(double number) {
  if (!std::isfinite(number)) return py::none();
  return py::float_(rounded(number));
}
template <class Item>
py::object value_of(const std::vector<Item>& items);

/// Each key is made and hashed only once.
template <Key kName>
void set(py::dict& dict, const auto& value);

py::object parse_json(const std::string& json) {
  PYBIND11_CONSTINIT static py::gil_safe_call_once_and_store<py::object> loads;
  const auto find = [] { return py::module_::import("json").attr("loads"); };
  return loads.call_once_and_store_result(find).get_stored()(json);
}

py::object value_of(const RankedIntent& intent) {
  py::dict dict;
  set<"name">(dict, intent.name);
  set<"confidence">(dict, intent.confidence);
  return dict;
}

py::object value_of(const Entity& entity) {
  const Span& span = entity.span;
  py::dict dict;
  set<"entity">(dict, span.label);
  set<"start">(dict, span.start);
  set<"end">(dict, span.end);
  set<"value">(dict, entity.value);
  set<"confidence_entity">(dict, entity.confidence);
  if (!span.canonical.empty()) set<"canonical">(dict, parse_json(span.canonical));
  if (!span.role.empty()) set<"role">(dict, span.role);
  if (!span.group.empty()) set<"group">(dict, span.group);
  if (!entity.example.empty()) set<"example">(dict, entity.example);
  return dict;
}

py::object value_of(const Precedent& example) {
  py::dict dict;
  set<"text">(dict, example.text);
  set<"intents">(dict, example.intents);
  set<"similarity">(dict, example.similarity);
  return dict;
}

py::object value_of(const Evidence& evidence) {
  py::dict dict;
  set<"word">(dict, evidence.word);
  set<"start">(dict, evidence.start);
  set<"end">(dict, evidence.end);
  set<"log_odds">(dict, evidence.log_odds);
  return dict;
}

template <class Item>
py::object value_of(const std::vector<Item>& items) {
  py::list list(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) list[i] = value_of(items[i]);
  return list;
}

template <Key kName>
void set(py::dict& dict, const auto& value) {
  static const py::handle key = py::str(kName.letters).release();
  dict[key] = value_of(value);
}

py::object no_intent() {
  py::dict dict;
  set<"name">(dict, py::none());
  set<"confidence">(dict, 0.0);
  return dict;
}

}  // namespace

PyObject* dict_of(const Prediction& prediction) {
  const std::vector<RankedIntent>& ranking = prediction.ranking;
  py::dict dict;
  set<"text">(dict, prediction.text);
  set<"intent">(dict, ranking.empty() ? no_intent() : value_of(ranking.front()));
  set<"intent_ranking">(dict, ranking);
  set<"entities">(dict, prediction.entities);
  if (prediction.intents) set<"intents">(dict, *prediction.intents);
  if (!prediction.examples.empty()) set<"examples">(dict, prediction.examples);
  if (!prediction.evidence.empty()) set<"evidence">(dict, prediction.evidence);
  return dict.release().ptr();
}

}  // namespace reel::python
