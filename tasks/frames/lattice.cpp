#include "frames/lattice.h"

#include <bit>
#include <cmath>
#include <map>
#include <ranges>

namespace reel::frames {
namespace {

constexpr int kStart = 0, kEnd = 1;
constexpr std::size_t kMostCandidates = 32, kMostStates = 64;  // for each filler, and each position
constexpr double kBeam = 10;                                   // in nats below the best
constexpr double kLiteral = 30, kUnsaid = -18;                 // scores, in place of a phrase's
constexpr double kLeastCounted = 0.005;

double log_sum(double a, double b) {
  const auto [low, high] = std::minmax(a, b);
  return low == -HUGE_VAL ? high : high + std::log1p(std::exp(low - high));
}

/// Keeps at most `most`, and only those within the beam.
template <class T>
void keep_best(std::vector<T>& all, std::size_t most, double beam, const auto& score_of) {
  if (all.empty()) return;
  const double least = score_of(std::ranges::max(all, {}, score_of)) - beam;
  std::erase_if(all, [&](const T& own) { return score_of(own) < least; });
  if (all.size() <= most) return;
  std::ranges::stable_sort(all, std::greater(), score_of);
  all.resize(most);
}

}  // namespace

Lattice::Lattice(const Hmm& hmm, const Utterance& utterance) : hmm_(hmm), utterance_(utterance) {
  const std::size_t fillers = utterance.fillers.size();
  std::vector<double> plain = {0};  // the score up to each position, were there no slots
  for (int position = 0; position <= length(); ++position)
    plain.push_back(plain.back() + step(position, kPlain, kPlain));
  for (std::size_t filler = 0; filler < fillers; ++filler)
    add_candidates(static_cast<int>(filler), plain);
  std::ranges::stable_sort(candidates_, {}, [](const Candidate& own) { return own.run.start; });

  best_gains_.assign((length() + 1) * fillers, kUnsaid);
  for (const Candidate& own : candidates_) {
    double& best = best_gains_[own.run.start * fillers + own.filler];
    best = std::max(best, own.gain);
  }
  for (std::size_t i = length() * fillers; i-- > 0;)
    best_gains_[i] = std::max(best_gains_[i], best_gains_[i + fillers]);
  search();
}

int Lattice::before(int position, int last) const {
  return last == kPlain && position == 0 ? kEdge : at(position - 1, last);
}

int Lattice::at(int position, int filler) const {
  if (filler != kPlain) return symbol_of(utterance_.fillers[filler].slot);
  return position < length() ? utterance_.words[position] : kEdge;
}

double Lattice::step(int position, int last, int filler) const {
  const int from = before(position, last), to = at(position, filler);
  const auto [known, is_new] = steps_.try_emplace(key_of(0, from, to));
  if (is_new) known->second = hmm_.step(utterance_.intent, from, to);
  return known->second;
}

void Lattice::add_candidates(int filler, std::span<const double> plain) {
  std::vector<Candidate> all;
  const auto add = [&](WordRun run, double score) {
    score += utterance_.cuts[run.start] + utterance_.cuts[run.end];
    const double with = step(run.start, kPlain, filler) + score + step(run.end, filler, kPlain);
    all.push_back({filler, run, score, with - (plain[run.end + 1] - plain[run.start])});
  };
  const Filler& own = utterance_.fillers[filler];
  for (const WordRun run : own.literal) add(run, kLiteral);
  if (!own.affinity.empty()) {
    const std::vector<double> phrases = hmm_.phrases(utterance_.words, own.slot, own.value);
    for (int start = 0; start < length(); ++start) {
      double affinity = 0;
      for (int i = 0; i < kLongestPhrase && start + i < length(); ++i) {
        affinity += own.affinity[start + i];
        add({start, start + i + 1}, affinity + phrases[start * kLongestPhrase + i]);
      }
    }
  }
  keep_best(all, kMostCandidates, own.literal.empty() ? kBeam : HUGE_VAL,
            [](const Candidate& one) { return one.gain; });
  candidates_.append_range(all);
}

std::vector<int> Lattice::likeliest(std::span<const int> states, int position) const {
  const std::size_t fillers = utterance_.fillers.size();
  std::vector<std::pair<double, int>> ranked;
  for (const int id : states) {
    double outlook = states_[id].forward;
    for (std::size_t filler = 0; filler < fillers; ++filler) {
      if ((states_[id].said >> filler & 1) == 0)
        outlook += best_gains_[position * fillers + filler];
    }
    ranked.emplace_back(outlook + step(position, states_[id].last, kPlain), id);
  }
  keep_best(ranked, kMostStates, 2 * kBeam, [](const auto& own) { return own.first; });
  return {std::from_range, ranked | std::views::values};
}

void Lattice::search() {
  states_ = {{0, kPlain, 0}, {0, kPlain, -HUGE_VAL}};
  std::vector<std::vector<int>> waiting(length() + 1);
  waiting[0] = {kStart};
  std::unordered_map<Key, int> ids;
  const auto state_at = [&](int position, std::uint64_t said, int last) {
    const auto [found, is_new] = ids.try_emplace(key_of(said, position, last), states_.size());
    if (is_new) {
      waiting[position].push_back(found->second);
      states_.push_back({said, last, -HUGE_VAL});
    }
    return found->second;
  };
  const auto add = [&](const Arc& arc) {
    arcs_.push_back(arc);
    states_[arc.to].forward =
        log_sum(states_[arc.to].forward, states_[arc.from].forward + arc.score);
  };

  int first = 0;  // of the candidates that start here
  for (int position = 0; position <= length(); ++position) {
    int end = first;
    while (end < std::ssize(candidates_) && candidates_[end].run.start == position) ++end;
    for (const int from : likeliest(waiting[position], position)) {
      const auto [said, last, forward] = states_[from];
      double score = step(position, last, kPlain);
      if (position == length())
        score += kUnsaid * static_cast<double>(utterance_.fillers.size() - std::popcount(said));
      add({from, position < length() ? state_at(position + 1, said, kPlain) : kEnd, position, last,
           kPlain, score});
      for (int i = first; i < end; ++i) {
        const Candidate& own = candidates_[i];
        const std::uint64_t bit = std::uint64_t{1} << own.filler;
        if ((said & bit) != 0) continue;
        add({from, state_at(own.run.end, said | bit, own.filler), position, last, i,
             step(position, last, own.filler) + own.score});
      }
    }
    first = end;
  }
}

Hmm::Counts Lattice::expected_counts() const {
  std::vector<double> backward(states_.size(), -HUGE_VAL), of_candidate(candidates_.size());
  std::map<std::pair<int, int>, double> of_step;
  backward[kEnd] = 0;
  for (const Arc& arc : arcs_ | std::views::reverse) {
    if (backward[arc.to] == -HUGE_VAL) continue;
    const double onward = arc.score + backward[arc.to];
    backward[arc.from] = log_sum(backward[arc.from], onward);
    const double share = std::exp(states_[arc.from].forward + onward - states_[kEnd].forward);
    if (share < kLeastCounted / 100) continue;
    const int filler = arc.candidate == kPlain ? kPlain : candidates_[arc.candidate].filler;
    of_step[{before(arc.position, arc.last), at(arc.position, filler)}] += share;
    if (filler != kPlain) of_candidate[arc.candidate] += share;
  }

  Hmm::Counts counts;
  for (const auto& [step, share] : of_step) {
    if (share >= kLeastCounted)
      Hmm::count_step(utterance_.intent, step.first, step.second, share, counts);
  }
  for (const auto [own, share] : std::views::zip(candidates_, of_candidate)) {
    if (share < kLeastCounted) continue;
    const Filler& filler = utterance_.fillers[own.filler];
    Hmm::count_phrase(
        std::span(utterance_.words).subspan(own.run.start, own.run.end - own.run.start),
        filler.slot, filler.value, share, counts);
  }
  return counts;
}

std::vector<std::optional<WordRun>> Lattice::best_runs() const {
  std::vector<double> best(states_.size(), -HUGE_VAL);
  std::vector<const Arc*> came_by(states_.size());
  best[kStart] = 0;
  for (const Arc& arc : arcs_) {
    if (best[arc.from] + arc.score <= best[arc.to]) continue;
    best[arc.to] = best[arc.from] + arc.score;
    came_by[arc.to] = &arc;
  }
  std::vector<std::optional<WordRun>> runs(utterance_.fillers.size());
  for (const Arc* arc = came_by[kEnd]; arc != nullptr; arc = came_by[arc->from]) {
    if (arc->candidate != kPlain)
      runs[candidates_[arc->candidate].filler] = candidates_[arc->candidate].run;
  }
  return runs;
}

}  // namespace reel::frames
