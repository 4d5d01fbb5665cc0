#include "nlu/lexicon.h"

#include <reel/tasks/text/unicode.h>

#include <set>

#include "data/limits.h"

namespace reel {
namespace {

std::vector<Token> tokens_of(std::string_view text, Splitting splitting) {
  std::vector<Token> tokens = tokenize(text, splitting);
  check_token_count(tokens.size());
  return tokens;
}

std::vector<Token> tokens_of(const Example& example, Splitting splitting) {
  try {
    if (example.intents.size() > 1) throw Error("an example may have only one intent");
    return tokens_of(example.text, splitting);
  } catch (const Error& error) {
    throw Error("{}: {}", example.place.empty() ? "an example" : example.place, error.what());
  }
}

/// Distinct strings, and how often each was added.
struct Counter {
  Vocabulary strings;
  std::vector<int> counts;

  int add(std::string_view string) {
    const int id = strings.add(string);
    counts.resize(strings.size());
    ++counts[id];
    return id;
  }
};

}  // namespace

Lexicon Lexicon::learn(std::span<const Example> examples, const Architecture& architecture) {
  Counter words;
  std::set<std::string> intents;
  std::set<std::string> tags;
  KnownValues values;
  for (const Example& example : examples) {
    const std::vector<Token> tokens = tokens_of(example, architecture.splitting);
    for (const Token& token : tokens) words.add(token.text);
    intents.insert(example.intents.begin(), example.intents.end());
    const std::vector<std::string> labels = spans_to_tags(tokens, example.spans);
    tags.insert(labels.begin(), labels.end());
    if (!architecture.known_values) continue;
    for (const auto& [first, last, type] : tags_to_spans(labels)) {
      values.add(std::span(tokens).subspan(first, last - first), type);
    }
  }
  tags.erase("O");
  if (words.counts.empty()) throw Error("there is nothing to learn: the data has no words");
  if (intents.size() < 2 && tags.empty()) {
    throw Error("there is nothing to learn: the data has no slots and {}",
                intents.empty() ? "no intents" : "only one intent");
  }

  std::vector<std::string> tag_names = {"O"};
  tag_names.insert(tag_names.end(), tags.begin(), tags.end());
  TagSet tag_set(std::move(tag_names));
  const auto marked_types =
      architecture.known_values ? tag_set.slot_types() : std::vector<std::string>();
  return {architecture.splitting,
          Features::learn(words.strings, words.counts, architecture.spelling, marked_types),
          Vocabulary({intents.begin(), intents.end()}), std::move(tag_set), std::move(values)};
}

std::vector<Token> Lexicon::encode(std::string_view text, Sentences& to) const {
  std::vector<Token> tokens = tokens_of(text, splitting);
  const std::vector<Marks> marks = features.mark(std::ssize(tokens), values.find(tokens), to.ids);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    to.words.push_back({features.encode(tokens[i].text, to.ids), marks[i]});
  }
  to.end_sentence();
  return tokens;
}

Sentences Lexicon::encode(std::span<const Example> examples, bool learned) const {
  Sentences encoded;
  Counter seen;
  std::vector<Bag> bags;        // of each distinct word
  std::vector<int> identities;  // which of those each word is
  for (const Example& example : examples) {
    const std::vector<Token> tokens = tokens_of(example, splitting);
    const std::vector<int> labels = tags.encode(tokens, example.spans);
    const std::vector<TokenSpan> own = learned ? tags.decode(labels) : std::vector<TokenSpan>();
    const auto marks = features.mark(std::ssize(tokens), values.find(tokens, own), encoded.ids);
    const bool tagged = example.tagged || !example.spans.empty();
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const int identity = identities.emplace_back(seen.add(tokens[i].text));
      if (identity == std::ssize(bags))
        bags.push_back(features.encode(tokens[i].text, encoded.ids));
      encoded.words.push_back({bags[identity], marks[i], tagged ? labels[i] : kNone});
    }
    encoded.end_sentence(example.intents.empty() ? kNone : intents.find(example.intents.front()));
  }
  for (std::size_t i = 0; i < identities.size(); ++i)
    encoded.words[i].count = seen.counts[identities[i]];
  return encoded;
}

}  // namespace reel
