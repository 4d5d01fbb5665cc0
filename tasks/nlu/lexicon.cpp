#include "nlu/lexicon.h"

#include <reel/tasks/text/unicode.h>

#include <set>

namespace reel {
namespace {

constexpr std::size_t kMostTokens = 20'000;

std::vector<Token> tokens_of(std::string_view text, Splitting splitting) {
  std::vector<Token> tokens = tokenize(text, splitting);
  if (tokens.size() > kMostTokens) {
    throw Error("the text has {} tokens, and the limit is {}", tokens.size(), kMostTokens);
  }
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
  for (const Example& example : examples) {
    const std::vector<Token> tokens = tokens_of(example, architecture.splitting);
    for (const Token& token : tokens) words.add(token.text);
    intents.insert(example.intents.begin(), example.intents.end());
    for (std::string& tag : spans_to_tags(tokens, example.spans)) tags.insert(std::move(tag));
  }
  tags.erase("O");
  if (words.counts.empty()) throw Error("there is nothing to learn: the data has no words");
  if (intents.size() < 2 && tags.empty()) {
    throw Error("there is nothing to learn: the data has no slots and {}",
                intents.empty() ? "no intents" : "only one intent");
  }

  std::vector<std::string> tag_names = {"O"};
  tag_names.insert(tag_names.end(), tags.begin(), tags.end());
  return {architecture.splitting,
          Features::learn(words.strings, words.counts, architecture.subwords),
          Vocabulary({intents.begin(), intents.end()}), TagSet(std::move(tag_names))};
}

std::vector<Token> Lexicon::encode(std::string_view text, Sentences& to) const {
  std::vector<Token> tokens = tokens_of(text, splitting);
  for (const Token& token : tokens) to.words.push_back({features.encode(token.text, to.ids)});
  to.end_sentence();
  return tokens;
}

Sentences Lexicon::encode(std::span<const Example> examples) const {
  Sentences encoded;
  Counter seen;
  std::vector<Bag> bags;        // of each distinct word
  std::vector<int> identities;  // which of those each word is
  for (const Example& example : examples) {
    const std::vector<Token> tokens = tokens_of(example, splitting);
    const std::vector<int> labels = tags.encode(tokens, example.spans);
    const bool tagged = example.tagged || !example.spans.empty();
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const int identity = identities.emplace_back(seen.add(tokens[i].text));
      if (identity == std::ssize(bags))
        bags.push_back(features.encode(tokens[i].text, encoded.ids));
      encoded.words.push_back({bags[identity], tagged ? labels[i] : kNone});
    }
    encoded.end_sentence(example.intents.empty() ? kNone : intents.find(example.intents.front()));
  }
  for (std::size_t i = 0; i < identities.size(); ++i)
    encoded.words[i].count = seen.counts[identities[i]];
  return encoded;
}

}  // namespace reel
