#include "train/batches.h"

#include <algorithm>
#include <numeric>

namespace reel {

std::vector<std::vector<int>> shuffled_batches(std::span<const int> lengths, Index batch,
                                               Index bucket, DataRandom& random) {
  std::vector<int> order(lengths.size());
  std::ranges::iota(order, 0);
  std::ranges::shuffle(order, random);
  const auto run = [&](Index first, Index size) {
    return std::span(order).subspan(first, std::min(size, std::ssize(order) - first));
  };
  for (Index first = 0; first < std::ssize(order); first += batch * bucket) {
    std::ranges::stable_sort(run(first, batch * bucket), {}, [&](int i) { return lengths[i]; });
  }
  std::vector<std::vector<int>> batches;
  for (Index first = 0; first < std::ssize(order); first += batch) {
    batches.emplace_back(run(first, batch).begin(), run(first, batch).end());
  }
  std::ranges::shuffle(batches, random);
  return batches;
}

std::vector<std::vector<int>> ordered_batches(Index examples, Index batch) {
  std::vector<std::vector<int>> batches(divide_up(examples, batch));
  for (int i = 0; i < examples; ++i) batches[i / batch].push_back(i);
  return batches;
}

std::vector<std::vector<int>> batches_by_length(std::span<const int> lengths, int least_rows) {
  std::vector<int> order(lengths.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {}, [&](int i) { return lengths[i]; });
  std::vector<std::vector<int>> batches;
  int rows = least_rows;
  for (const int i : order) {
    if (rows >= least_rows) {
      batches.emplace_back();
      rows = 0;
    }
    batches.back().push_back(i);
    rows += std::max(1, lengths[i]);
  }
  return batches;
}

std::vector<int> lengths_of(std::span<const std::vector<int>> sequences) {
  std::vector<int> lengths;
  lengths.reserve(sequences.size());
  for (const std::vector<int>& sequence : sequences)
    lengths.push_back(static_cast<int>(sequence.size()));
  return lengths;
}

std::uint64_t key_of(std::initializer_list<Index> sizes) {
  constexpr std::uint64_t kMixer = 0x9e3779b97f4a7c15;
  std::uint64_t key = 0;
  for (const Index size : sizes)
    key = (key ^ (key >> 29) ^ static_cast<std::uint64_t>(size)) * kMixer;
  return key;
}

}  // namespace reel
