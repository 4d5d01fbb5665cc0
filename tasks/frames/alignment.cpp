#include "frames/alignment.h"

#include <reel/tasks/frames/aligner.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "data/limits.h"
#include "frames/lattice.h"
#include "nlu/lexicon.h"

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
    for (const Hmm::Counts& own : counts | std::views::take(pass == 0 ? counts.size() : 0))
      hmm.add(own, 1);
  }
  return runs;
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
    if (!run) {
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
void drop_outvoted_values(std::span<Example> examples) {
  std::map<std::array<std::string, 3>, int> votes;
  const auto ballot = [](const Example& example, const Span& span, bool for_itself) {
    const std::string words = fold(substring(example.text, span.start, span.end));
    return std::array{span.label, words,
                      for_itself || span.value.empty() ? words : fold(span.value)};
  };
  for (const Example& example : examples) {
    for (const Span& span : example.spans) ++votes[ballot(example, span, false)];
  }
  for (Example& example : examples) {
    for (Span& span : example.spans) {
      if (votes[ballot(example, span, true)] > votes[ballot(example, span, false)])
        span.value = span.canonical = "";
    }
  }
}

}  // namespace

Alignment align(std::span<Example> examples, const ModelListener& listener) {
  std::vector<Example> distinct;
  for (Example& example : examples) {
    if (example.frame.size() > kMaxFrameSlots)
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
  const std::vector<Runs> runs = train(hmm, corpus.utterances);

  std::size_t values = 0, found = 0;
  std::map<std::string, int> unsaid;
  for (Example& example : examples) {
    if (example.frame.empty()) continue;
    values += example.frame.size();
    const auto own = std::ranges::lower_bound(distinct, identity_of(example), {}, identity_of);
    for (const Span& slot : place_frame(example, runs[own - distinct.begin()]))
      ++unsaid[slot.label];
    found += example.spans.size();
  }
  drop_outvoted_values(examples);
  std::string note = fmt::format("found words for {} of {} values", found, values);
  if (!unsaid.empty()) note.insert(0, "warning: ").append("; the others are left out:");
  for (const auto& [slot, count] : unsaid) note += fmt::format(" {} ({})", slot, count);
  listener.note(note);
  return {std::move(corpus), std::move(hmm)};
}

}  // namespace reel::frames

void reel::align_frames(std::span<Example> examples, const ModelListener& listener) {
  const auto has_frame = [](const Example& own) { return !own.frame.empty(); };
  if (std::ranges::any_of(examples, has_frame))
    return static_cast<void>(frames::align(examples, listener));
  listener.note("warning: there is nothing to align, as no entity lacks its offsets");
}
