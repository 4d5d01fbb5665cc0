#include <algorithm>
#include <set>

#include "nlu/lexicon.h"
#include "nlu/listed_values.h"
#include "slots/slot_label.h"
#include "text/counter.h"

namespace reel {
namespace {

Patterns usable_patterns(std::vector<Hints::Pattern> given, const ModelListener& listener) {
  std::ranges::sort(given, {},
                    [](const Hints::Pattern& own) { return std::tie(own.name, own.regex); });
  Patterns patterns;
  for (const auto& [name, regex, place] : given) {
    try {
      patterns.add(name, regex);
    } catch (const Error& error) {
      listener.note(fmt::format("warning: passed over {}: {}", place, error.what()));
    }
  }
  return patterns;
}

/// Adds what marks words, and returns the marks' names.
std::vector<std::string> learn_marks(Lexicon& lexicon, std::span<const Example> examples,
                                     const ValueLists& lists) {
  const std::vector<std::string> types = lexicon.tags.slot_types();
  std::set<std::string> names(types.begin(), types.end());
  for (const Example& example : examples) {
    if (example.spans.empty()) continue;
    const std::vector<Token> tokens = tokens_of(example, lexicon.splitting);
    for (const auto& [first, last, type] : tags_to_spans(spans_to_tags(tokens, example.spans))) {
      lexicon.values.add(std::span(tokens).subspan(first, last - first), type);
    }
  }
  for (const auto& [name, entries] : lists) {
    names.insert(name);
    for (const std::string& entry : entries)
      lexicon.values.add_listed(tokenize(entry, lexicon.splitting), name);
  }
  for (const auto& [name, regex] : lexicon.patterns.list()) names.insert(Patterns::mark_of(name));
  return {names.begin(), names.end()};
}

}  // namespace

Lexicon Lexicon::learn(std::span<const Example> examples, const Architecture& architecture,
                       const Hints& hints, const ModelListener& listener) {
  const ValueLists lists = listed_values(examples, hints);
  Counter words;
  const auto [intents, types, has_several] = labels_of(examples);
  std::set<std::string> tags;
  const bool multi_label = architecture.multi_label || has_several;
  const auto add_tags = [&](const Example& example, std::span<const Token> tokens) {
    for (std::string& tag : spans_to_tags(tokens, with_joined_labels(example.spans)))
      tags.insert(std::move(tag));
  };
  for (const Example& example : examples) {
    const std::vector<Token> tokens = tokens_of(example, architecture.splitting);
    for (const Token& token : tokens) words.add(token.text);
    add_tags(example, tokens);
  }
  // A list may have a value of two words where the examples have none.
  for (const Example& spare : spare_values(examples, lists))
    add_tags(spare, tokens_of(spare, architecture.splitting));
  tags.erase("O");
  if (words.counts.empty()) throw Error("there is nothing to learn: the data has no words");
  if (intents.size() < (multi_label ? 1 : 2) && tags.empty()) {
    throw Error("there is nothing to learn: the data has no slots and {}",
                intents.empty() ? "no intents" : "only one intent");
  }

  std::vector<std::string> tag_names = {"O"};
  tag_names.append_range(tags);
  Lexicon lexicon{.splitting = architecture.splitting,
                  .features = {{}, architecture.spelling},
                  .intents = Vocabulary(intents),
                  .multi_label = multi_label && !intents.empty(),
                  .tags = TagSet(std::move(tag_names)),
                  .slot_values = SlotValues::learn(examples, hints)};
  std::vector<std::string> marks;
  if (architecture.known_values) {
    lexicon.patterns = usable_patterns(hints.patterns, listener);
    marks = learn_marks(lexicon, examples, lists);
  } else if (!hints.lists.empty() || !hints.patterns.empty()) {
    listener.note("warning: this preset makes no use of lookup tables and regexes");
  }
  lexicon.features = Features::learn(words.strings, words.counts, architecture.spelling, marks);
  return lexicon;
}

}  // namespace reel
