#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "host/paths.h"
#include "reference/reference_backend.h"
#include "reference/scores.h"

namespace reel::kernels::reference {

/// Fills ending[row, tag] for one sequence: the scores of all paths that end there, combined.
/// With log_sum_exp this is the forward algorithm, and with max it is Viterbi's.
template <class T, class F>
void combine_paths(const Chain& chain, Index seq, double* ending, const F& combine) {
  const Index tags = chain.tags;
  const T* transitions = as<T>(chain.transitions);
  std::vector<double> arrivals(tags);
  for (Index t = 0; t < chain.packing.lengths[seq]; ++t) {
    const Index row = chain.packing.row(seq, t);
    for (Index to = 0; to < tags; ++to) {
      for (Index from = 0; from < tags && t > 0; ++from) {
        arrivals[from] =
            ending[chain.packing.row(seq, t - 1) * tags + from] + transitions[from * tags + to];
      }
      const double arrival =
          t == 0 ? transitions[chain.start_row() * tags + to] : combine(arrivals.data(), tags);
      ending[row * tags + to] = arrival + as<T>(chain.emissions)[row * tags + to];
    }
  }
}

/// Writes one sequence's log Z and adds its slopes, which are probabilities. Going backwards, each
/// tag's probability is shared among the tags before it by how much they added to its alpha.
template <class T>
void add_partition(const CrfArgs& args, Index seq, const double* alpha) {
  const Chain& chain = args.chain;
  const Index tags = chain.tags;
  const T* transitions = as<T>(chain.transitions);
  const auto count_move = [&](Index from, Index to, double probability) {
    if (args.transition_slopes == nullptr) return;
    as<T>(args.transition_slopes)[from * tags + to] += static_cast<T>(probability);
  };

  const Index last = chain.packing.row(seq, chain.packing.lengths[seq] - 1);
  std::vector<double> probability(tags);
  for (Index tag = 0; tag < tags; ++tag) {
    probability[tag] = alpha[last * tags + tag] + transitions[chain.end_row() * tags + tag];
  }
  const double log_z = log_sum_exp(probability.data(), tags);
  as<T>(args.losses)[seq] = static_cast<T>(log_z);
  for (Index tag = 0; tag < tags; ++tag) {
    probability[tag] = exp(probability[tag] - log_z);
    count_move(chain.end_row(), tag, probability[tag]);
  }

  for (Index t = chain.packing.lengths[seq] - 1; t >= 0; --t) {
    const Index row = chain.packing.row(seq, t);
    std::vector<double> before(tags);
    for (Index to = 0; to < tags; ++to) {
      as<T>(args.emission_slopes)[row * tags + to] = static_cast<T>(probability[to]);
      if (t == 0) count_move(chain.start_row(), to, probability[to]);
      if (t == 0 || probability[to] == 0) continue;
      const double arrival = alpha[row * tags + to] - as<T>(chain.emissions)[row * tags + to];
      const double* previous = alpha + chain.packing.row(seq, t - 1) * tags;
      for (Index from = 0; from < tags; ++from) {
        const double share = exp(previous[from] + transitions[from * tags + to] - arrival);
        before[from] += share * probability[to];
        count_move(from, to, share * probability[to]);
      }
    }
    probability = before;
  }
}

template <class T>
void ReferenceBackend<T>::crf(const CrfArgs& args) {
  const Chain& chain = args.chain;
  check_labels(args);
  std::fill_n(as<T>(args.losses), chain.packing.batch, 0);
  std::fill_n(as<T>(args.emission_slopes), chain.packing.rows * chain.tags, 0);
  if (args.transition_slopes != nullptr) {
    std::fill_n(as<T>(args.transition_slopes), (chain.tags + 2) * chain.tags, 0);
  }
  std::vector<double> alpha(chain.packing.rows * chain.tags);
  for (Index seq = 0; seq < chain.packing.batch; ++seq) {
    if (args.skips(seq)) continue;
    combine_paths<T>(chain, seq, alpha.data(), log_sum_exp<double>);
    add_partition<T>(args, seq, alpha.data());
  }
  subtract_labelled_paths<T>(args);
}

template <class T>
void ReferenceBackend<T>::viterbi(const ViterbiArgs& args) {
  const Chain& chain = args.chain;
  std::vector<double> best(chain.packing.rows * chain.tags);
  for (Index seq = 0; seq < chain.packing.batch; ++seq) {
    combine_paths<T>(chain, seq, best.data(),
                     [](const double* x, Index n) { return *std::max_element(x, x + n); });
  }
  std::fill_n(args.path, chain.packing.rows, kNone);
  for (Index seq = 0; seq < chain.packing.batch; ++seq) trace_best_path<T>(args, best.data(), seq);
}

}  // namespace reel::kernels::reference
