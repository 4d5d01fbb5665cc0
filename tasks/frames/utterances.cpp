#include "frames/utterances.h"

#include <fmt/format.h>
#include <reel/kernels/types.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "data/labelled.h"
#include "slots/slot_label.h"
#include "values/given.h"

namespace reel::frames {

namespace {

WordRun run_of(const Span& span, std::span<const Token> tokens) {
  const auto first = std::ranges::upper_bound(tokens, span.start, {}, &Token::end);
  const auto end = std::ranges::lower_bound(tokens, span.end, {}, &Token::start);
  return {static_cast<int>(first - tokens.begin()), static_cast<int>(end - tokens.begin())};
}

/// If most of a slot's numbers are seldom in their texts, they are ids, and match only by chance.
void drop_chance_matches(std::span<const Example> examples, Corpus& corpus) {
  std::map<std::pair<int, int>, int> of_value;  // matches less misses
  std::vector<Filler*> numbers;
  for (auto [example, utterance] : std::views::zip(examples, corpus.utterances)) {
    for (auto [slot, filler] : std::views::zip(example.frame, utterance.fillers)) {
      if (type_of_value(given_value(slot)) != ValueType::number) continue;
      of_value[{filler.slot, filler.value}] += filler.literal.empty() ? -1 : 1;
      numbers.push_back(&filler);
    }
  }
  std::vector<int> of_slot(corpus.slots.size());
  for (const auto& [key, lead] : of_value) of_slot[key.first] += lead > 0 ? 1 : -1;
  for (Filler* own : numbers) {
    if (of_slot[own->slot] < 0) own->literal.clear();
  }
}

}  // namespace

Utterance Corpus::utterance_of(std::span<const Token> tokens) const {
  constexpr float kInsideAWord = -2;
  Utterance utterance{kNone};
  const Token* previous = nullptr;
  for (const Token& token : tokens) {
    utterance.words.push_back(words.find(fold(token.text)));
    utterance.cuts.push_back(previous != nullptr && previous->end == token.start ? kInsideAWord
                                                                                 : 0);
    previous = &token;
  }
  utterance.cuts.push_back(0);
  return utterance;
}

Corpus::Corpus(std::span<const Example> examples) {
  for (const Example& example : examples) {
    const std::vector<Token> tokens = tokens_of(example, Splitting::words);
    for (const Token& token : tokens) words.add(fold(token.text));
    Utterance& utterance = utterances.emplace_back(utterance_of(tokens));
    utterance.intent = intents.add(joined_intents(example));

    const std::vector<Span> frame = frame_of(example);
    const std::vector<Span> labelled = with_joined_labels(frame);
    for (const auto [i, slot] : frame | std::views::enumerate) {
      Filler filler{slots.add(labelled[i].label),
                    values.add(slot.value.empty() ? slot.canonical : fold(slot.value))};
      const Index span = i - std::ssize(example.frame);
      filler.literal = span >= 0 ? std::vector{run_of(example.spans[span], tokens)}
                                 : find_literal(slot, tokens, example.now);
      std::erase_if(filler.literal, [](WordRun run) { return run.start >= run.end; });
      utterance.fillers.push_back(std::move(filler));
    }
  }
  drop_chance_matches(examples, *this);
  weigh_words(*this);
  weigh_cuts(*this);
}

}  // namespace reel::frames
