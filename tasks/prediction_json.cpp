// A prediction is written straight to text: a tree of JSON values takes as long to build and print
// as the network takes to run.

#include <fmt/compile.h>
#include <reel/tasks/json.h>

#include <algorithm>

#include "json_numbers.h"

namespace reel {
namespace {

struct RawJson {
  std::string_view text;
};

/// Takes markup as literals, and escapes whatever else is text.
class Line {
 public:
  template <class... Parts>
  void add(const Parts&... parts) {
    (put(parts), ...);
  }

  /// `add_one(item)` for each, in an array.
  template <class Item, class F>
  void add_list(const std::vector<Item>& items, const F& add_one) {
    put("[");
    for (const Item& item : items) {
      if (&item != items.data()) put(",");
      add_one(item);
    }
    put("]");
  }

  std::string text() const { return fmt::to_string(out_); }

 private:
  template <std::size_t Size>
  void put(const char (&markup)[Size]) {
    out_.append(markup, markup + Size - 1);
  }

  void put(RawJson json) { out_.append(json.text); }

  void put(int number) { fmt::format_to(fmt::appender(out_), FMT_COMPILE("{}"), number); }

  void put(double number) {
    if (!std::isfinite(number)) return put("null");
    const double shown = rounded(number);
    fmt::format_to(fmt::appender(out_), FMT_COMPILE("{}"), shown);
    if (shown == std::trunc(shown) && std::abs(shown) < 1e15)
      put(".0");  // so that it reads as a float
  }

  void put(const std::string& text) {
    const auto is_special = [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; };
    put("\"");
    const char* const end = text.data() + text.size();
    for (const char* at = text.data(); at != end;) {
      const char* special = std::find_if(at, end, is_special);
      out_.append(at, special);
      if (special == end) break;
      constexpr std::string_view kShort = "\"\\\b\f\n\r\t", kLetters = "\"\\bfnrt";
      if (const std::size_t known = kShort.find(*special); known != kShort.npos) {
        fmt::format_to(fmt::appender(out_), "\\{}", kLetters[known]);
      } else {
        fmt::format_to(fmt::appender(out_), "\\u{:04x}", int{*special});
      }
      at = special + 1;
    }
    put("\"");
  }

  fmt::basic_memory_buffer<char, 2048> out_;
};

}  // namespace

std::string to_json(const Prediction& prediction) {
  Line line;
  const auto add_intent = [&](const RankedIntent& intent) {
    line.add(R"({"name":)", intent.name, R"(,"confidence":)", double{intent.confidence}, "}");
  };
  line.add(R"({"text":)", prediction.text, R"(,"intent":)");
  if (prediction.ranking.empty()) {
    line.add(R"({"name":null,"confidence":0.0})");  // as Rasa does without an intent classifier
  } else {
    add_intent(prediction.ranking.front());
  }
  line.add(R"(,"intent_ranking":)");
  line.add_list(prediction.ranking, add_intent);
  line.add(R"(,"entities":)");
  line.add_list(prediction.entities, [&](const Entity& entity) {
    const Span& span = entity.span;
    line.add(R"({"entity":)", span.label, R"(,"start":)", span.start, R"(,"end":)", span.end,
             R"(,"value":)", entity.value, R"(,"confidence_entity":)", entity.confidence);
    if (!span.canonical.empty()) line.add(R"(,"canonical":)", RawJson{span.canonical});
    if (!span.role.empty()) line.add(R"(,"role":)", span.role);
    if (!span.group.empty()) line.add(R"(,"group":)", span.group);
    if (!entity.example.empty()) line.add(R"(,"example":)", entity.example);
    line.add("}");
  });
  if (prediction.intents) {
    line.add(R"(,"intents":)");
    line.add_list(*prediction.intents, add_intent);
  }
  if (!prediction.examples.empty()) {
    line.add(R"(,"examples":)");
    line.add_list(prediction.examples, [&](const Precedent& own) {
      line.add(R"({"text":)", own.text, R"(,"intents":)");
      line.add_list(own.intents, [&](const std::string& name) { line.add(name); });
      line.add(R"(,"similarity":)", own.similarity, "}");
    });
  }
  if (!prediction.evidence.empty()) {
    line.add(R"(,"evidence":)");
    line.add_list(prediction.evidence, [&](const Evidence& own) {
      line.add(R"({"word":)", own.word, R"(,"start":)", own.start, R"(,"end":)", own.end,
               R"(,"log_odds":)", own.log_odds, "}");
    });
  }
  line.add("}");
  return line.text();
}

}  // namespace reel
