#include <fmt/format.h>
#include <reel/tasks/score/templates.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "data/tagged_words.h"
#include "values/given.h"

namespace reel {
namespace {

/// Counts paths: from an intent to a template, or from a slot to a value and on to a phrase.
struct PathCounts {
  void add(std::initializer_list<std::string> path) {
    PathCounts* node = this;
    ++count;
    for (const std::string& step : path) ++(node = &node->next[step])->count;
  }

  std::vector<Production> productions() const {
    std::vector<Production> all;
    all.reserve(next.size());
    for (const auto& [text, own] : next) {
      all.push_back({text, own.count, static_cast<double>(own.count) / count, own.productions()});
    }
    std::ranges::stable_sort(all, std::greater(), &Production::count);
    return all;
  }

  int count = 0;
  std::map<std::string, PathCounts> next;
};

std::string single_spaced(std::string_view text) {
  return fmt::format("{}", fmt::join(split_words(text), " "));
}

std::string symbol_of(const Span& span) {
  return span.role.empty() ? span.label : span.label + ':' + span.role;
}

std::string value_of(const Span& span) {
  for (const std::string& own :
       {span.value, plain_spelling(span.canonical), text_of_value(span.canonical)}) {
    if (!own.empty()) return own;
  }
  return span.canonical;
}

std::string template_of(const Example& example) {
  std::string all;
  const auto add_words = [&](int start, int end) {
    for (const char c : fold(substring(example.text, start, end)))
      all.append(c == '{' || c == '}' ? 2 : 1, c);
  };
  int at = 0;
  for (const Span& span : example.spans) {
    add_words(at, span.start);
    all += '{' + symbol_of(span) + '}';
    at = span.end;
  }
  add_words(at, static_cast<int>(example.text.size()));
  return single_spaced(all);
}

void add_lines(std::string& text, std::span<const Production> all, std::size_t most) {
  for (const Production& own : all | std::views::take(most)) {
    text += fmt::format("  {:5.1f}% {:6}  {}", 100 * own.probability, own.count, own.text);
    if (!own.productions.empty()) {
      const auto phrases =
          own.productions | std::views::transform(&Production::text) | std::views::take(most);
      text += fmt::format(" <- {}{}", fmt::join(phrases, " | "),
                          own.productions.size() > most ? " | ..." : "");
    }
    text += '\n';
  }
  if (all.size() <= most) return;
  Production rest;
  for (const Production& own : all.subspan(most)) {
    rest.count += own.count;
    rest.probability += own.probability;
  }
  text += fmt::format("  {:5.1f}% {:6}  ({} more)\n", 100 * rest.probability, rest.count,
                      all.size() - most);
}

}  // namespace

Grammar induce_grammar(std::span<const Example> examples) {
  PathCounts intents, slots;
  for (const Example& example : examples) {
    const std::string wording = template_of(example);
    if (example.intents.empty()) intents.add({"(none)", wording});
    for (const std::string& intent : example.intents) intents.add({intent, wording});
    for (const Span& span : example.spans) {
      const std::string phrase = single_spaced(fold(substring(example.text, span.start, span.end)));
      const std::string value = single_spaced(value_of(span));
      const bool is_literal = value.empty() || fold(value) == phrase;
      slots.add({symbol_of(span), is_literal ? phrase : value, phrase});
    }
  }
  Grammar grammar{intents.productions(), slots.productions()};
  for (Production& slot : grammar.slots) {
    for (Production& value : slot.productions) {
      if (value.productions.size() == 1 && value.productions[0].text == value.text)
        value.productions.clear();
    }
  }
  return grammar;
}

std::string describe(const Grammar& grammar, std::size_t most) {
  std::string text;
  for (const Production& intent : grammar.intents) {
    text += fmt::format("{} ->    ({} examples, {:.1f}% of all)\n", intent.text, intent.count,
                        100 * intent.probability);
    add_lines(text, intent.productions, most);
    text += '\n';
  }
  for (const Production& slot : grammar.slots) {
    text += fmt::format("{{{}}} ->    ({} spans)\n", slot.text, slot.count);
    add_lines(text, slot.productions, most);
    text += '\n';
  }
  return text;
}

}  // namespace reel
