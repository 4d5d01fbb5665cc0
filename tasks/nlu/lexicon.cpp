#include "nlu/lexicon.h"

#include <algorithm>
#include <map>

#include "data/limits.h"
#include "slots/slot_label.h"
#include "text/counter.h"

namespace reel {

std::vector<int> Lexicon::intents_of(const Example& example) const {
  std::vector<int> ids;
  for (const std::string& name : example.intents) {
    if (const int id = intents.find(name); id != kNone) ids.push_back(id);
  }
  std::ranges::sort(ids);
  return ids;
}

std::vector<Marks> Lexicon::mark(std::string_view text, std::span<const Token> tokens,
                                 std::vector<TokenSpan> own, std::vector<int>& ids) const {
  for (TokenSpan& span : own) span.label.resize(type_of_label(span.label).size());
  std::vector<TokenSpan> found = values.find(tokens, own);
  patterns.find(text, tokens, found);
  return features.mark(std::ssize(tokens), found, ids);
}

bool Lexicon::has_marks(std::string_view text, std::span<const Token> tokens) const {
  std::vector<int> ids;
  mark(text, tokens, {}, ids);
  return !ids.empty();
}

std::vector<Token> Lexicon::encode(std::string_view text, Sentences& to, BagCache& cache) const {
  std::vector<Token> tokens = tokenize(text, splitting);
  check_token_count(tokens.size());
  const std::vector<Marks> marks = mark(text, tokens, {}, to.ids);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    to.words.push_back({cache.encode(features, tokens[i].text, to.ids), marks[i]});
  }
  to.end_sentence();
  return tokens;
}

Sentences Lexicon::encode(std::span<const Example> examples, bool learned) const {
  Sentences encoded{.set_size = multi_label ? intents.size() : 0};
  Counter seen;
  std::vector<Bag> bags;        // of each distinct word
  std::vector<int> identities;  // which of those each word is
  std::map<std::vector<int>, int> sets;
  const auto intent_of = [&](const Example& example) {
    if (!is_classified(example)) return kNone;
    std::vector<int> own = intents_of(example);
    if (!multi_label) return own.empty() ? kNone : own.front();
    const auto [set, is_new] = sets.emplace(own, static_cast<int>(sets.size()));
    if (is_new) encoded.sets.push_back(std::move(own));
    return set->second;
  };
  for (const Example& example : examples) {
    const std::vector<Token> tokens = tokens_of(example, splitting);
    const std::vector<int> labels = tags.encode(tokens, with_joined_labels(example.spans));
    const auto marks = mark(example.text, tokens,
                            learned ? tags.decode(labels) : std::vector<TokenSpan>(), encoded.ids);
    const bool tagged = is_tagged(example);
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const int identity = identities.emplace_back(seen.add(tokens[i].text));
      if (identity == std::ssize(bags))
        bags.push_back(features.encode(tokens[i].text, encoded.ids));
      encoded.words.push_back({bags[identity], marks[i], tagged ? labels[i] : kNone});
    }
    encoded.end_sentence(intent_of(example));
  }
  for (std::size_t i = 0; i < identities.size(); ++i)
    encoded.words[i].count = seen.counts[identities[i]];
  return encoded;
}

}  // namespace reel
