#include "frames/alignment.h"

#include <reel/tasks/frames/aligner.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "data/labelled.h"
#include "data/limits.h"
#include "frames/lattice.h"

namespace reel::frames {
namespace {

using Runs = std::vector<std::optional<WordRun>>;

/// EM, one utterance at a time. Each is judged by the counts of the others alone, or a value that
/// is seen once would keep whichever words it first took.
std::vector<Runs> train(Hmm& hmm, std::span<const Utterance> utterances) {
  // The first passes learn which words go with which values, before their order can mislead.
  constexpr int kPasses = 9, kUnordered = 5;
  std::vector<Hmm::Counts> counts(utterances.size());
  std::vector<Runs> runs(utterances.size());
  for (int pass = 0; pass < kPasses; ++pass) {
    hmm.has_order = pass >= kUnordered;
    for (auto [utterance, own, best] : std::views::zip(utterances, counts, runs)) {
      hmm.add(own, -1);
      const Lattice lattice(hmm, utterance);
      own = lattice.expected_counts();
      if (pass == kPasses - 1) best = lattice.best_runs();
      if (pass > 0) hmm.add(own, 1);
    }
    // The first counts wait for the end of their pass, so that no early guess sets a fashion.
    if (pass == 0) {
      for (const Hmm::Counts& own : counts) hmm.add(own, 1);
    }
  }
  return runs;
}

/// Stops looking for the slots, such as a user's id, whose phrases mostly disagree on their values.
/// Returns whether there were any.
bool give_up_on_unsaid(Corpus& corpus, std::span<const Runs> runs) {
  std::map<std::pair<int, std::vector<int>>, std::map<int, int>> values;  // by slot and phrase
  for (const auto [utterance, own] : std::views::zip(corpus.utterances, runs)) {
    for (const auto [filler, run] : std::views::zip(utterance.fillers, own)) {
      if (!run || filler.affinity.empty()) continue;
      const auto words = utterance.words.begin();
      ++values[{filler.slot, {words + run->start, words + run->end}}][filler.value];
    }
  }
  std::vector<int> disagreement(
      corpus.slots.size());  // of a phrase's later uses, less their agreement
  for (const auto& [phrase, counts] : values) {
    for (const auto& [value, count] : counts) disagreement[phrase.first] += 2 - count;
    --disagreement[phrase.first];
  }
  constexpr int kClear = 3;
  for (Utterance& utterance : corpus.utterances) {
    for (Filler& filler : utterance.fillers) {
      if (disagreement[filler.slot] >= kClear) filler.affinity.clear();
    }
  }
  return std::ranges::any_of(disagreement, [](int own) { return own >= kClear; });
}

/// Copies would vouch for each other, so only one of each is aligned.
auto identity_of(const Example& own) {
  return std::tie(own.text, own.intents, own.frame, own.spans, own.now);
}

/// Returns the slots that have no run.
std::vector<Span> place_frame(Example& example, const Runs& runs) {
  const std::vector<Token> tokens = tokens_of(example, Splitting::words);
  std::vector<Span> unsaid;
  for (auto [slot, run] : std::views::zip(example.frame, runs)) {
    const auto is_taken = [&](const Span& own) {
      return own.start < tokens[run->end - 1].end && tokens[run->start].start < own.end;
    };
    if (!run || std::ranges::any_of(example.spans, is_taken)) {
      unsaid.push_back(slot);
      continue;
    }
    Span& span = example.spans.emplace_back(slot);
    span.start = tokens[run->start].start;
    span.end = tokens[run->end - 1].end;
    if (span.value == substring(example.text, span.start, span.end)) span.value.clear();
  }
  std::ranges::sort(example.spans);
  example.frame.clear();
  example.tagged = true;
  return unsaid;
}

/// A frame that disagrees with its text must not make "boston" stand for Denver. So a span loses
/// its value if its words more often stand for themselves.
void drop_outvoted_values(std::span<const Example> examples, std::span<Example* const> placed) {
  std::map<std::array<std::string, 3>, int> votes;
  const auto ballot = [](const Example& example, const Span& span, bool for_itself) {
    const std::string words = fold(substring(example.text, span.start, span.end));
    return std::array{span.label, words,
                      for_itself || span.value.empty() ? words : fold(span.value)};
  };
  for (const Example& example : examples) {
    for (const Span& span : example.spans) ++votes[ballot(example, span, false)];
  }
  for (Example* example : placed) {
    for (Span& span : example->spans) {
      if (votes[ballot(*example, span, true)] > votes[ballot(*example, span, false)])
        span.value = span.canonical = "";
    }
  }
}

}  // namespace

Alignment align(std::span<Example> examples, const ModelListener& listener) {
  std::vector<Example> distinct;
  for (Example& example : examples) {
    if (has_frame(example) && example.frame.size() + example.spans.size() > kMaxFrameSlots)
      throw Error("{}: the frame has more than the limit of {} slots", example.place,
                  kMaxFrameSlots);
    std::ranges::sort(example.frame);
    if (!example.frame.empty() || (is_tagged(example) && example.spans.size() <= kMaxFrameSlots))
      distinct.push_back(example);
  }
  std::ranges::sort(distinct, {}, identity_of);
  distinct.erase(std::ranges::unique(distinct, {}, identity_of).begin(), distinct.end());

  Corpus corpus(distinct);
  Hmm hmm(corpus);
  std::vector<Runs> runs = train(hmm, corpus.utterances);
  if (give_up_on_unsaid(corpus, runs)) {  // which may have taken other slots' words
    hmm = Hmm(corpus);
    runs = train(hmm, corpus.utterances);
  }

  std::size_t values = 0;
  std::vector<Example*> placed;
  std::map<std::string, std::vector<std::string>> unsaid;  // the places, by slot
  for (Example& example : examples) {
    if (example.frame.empty()) continue;
    values += example.frame.size();
    placed.push_back(&example);
    const auto own = std::ranges::lower_bound(distinct, identity_of(example), {}, identity_of);
    for (const Span& slot : place_frame(example, runs[own - distinct.begin()]))
      unsaid[slot.label].push_back(example.place);
  }
  drop_outvoted_values(examples, placed);
  const std::size_t found =
      values - std::ranges::distance(unsaid | std::views::values | std::views::join);
  listener.note(fmt::format("found words for {} of {} values", found, values));
  for (const auto& [slot, places] : unsaid)
    listener.note(fmt::format("warning: left out {} of {} with no words, the first at {}",
                              places.size(), slot, places.front()));
  return {std::move(corpus), std::move(hmm)};
}

}  // namespace reel::frames

void reel::align_frames(std::span<Example> examples, const ModelListener& listener) {
  if (std::ranges::any_of(examples, has_frame))
    return static_cast<void>(frames::align(examples, listener));
  listener.note("warning: there is nothing to align, as no entity lacks its offsets");
}
