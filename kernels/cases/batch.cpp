#include <reel/kernels/cases/batch.h>

#include <algorithm>
#include <numeric>

namespace reel::kernels::cases {
namespace {

std::vector<int> longest_first(const std::vector<int>& lengths) {
  std::vector<int> order(lengths.size());
  std::ranges::iota(order, 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return lengths[a] > lengths[b]; });
  return order;
}

}  // namespace

Index Batch::used_rows() const { return std::accumulate(lengths.begin(), lengths.end(), Index{0}); }

Index Batch::steps() const {
  return (lengths.empty() ? 0 : *std::max_element(lengths.begin(), lengths.end())) + spare_steps;
}

std::vector<int> Batch::sequences() const {
  const std::vector<int> order = longest_first(lengths);
  std::vector<int> sequence;
  for (int t = 0; t < steps(); ++t) {
    for (const int seq : order) {
      if (t < lengths[seq]) sequence.push_back(seq);
    }
  }
  return sequence;
}

Packing Batch::pack(Workspace& work) const {
  const std::vector<int> order = longest_first(lengths);
  std::vector<int> rank(size());
  for (int place = 0; place < size(); ++place) rank[order[place]] = place;
  std::vector<int> offsets = {0};
  std::vector<int> position;
  for (int t = 0; t < steps(); ++t) {
    for (const int length : lengths) {
      if (t < length) position.push_back(t);
    }
    offsets.push_back(static_cast<int>(position.size()));
  }
  std::vector<int> sequence = sequences();
  sequence.resize(rows(), kNone);
  position.resize(rows(), kGarbage);
  return {.rows = rows(),
          .steps = steps(),
          .batch = size(),
          .offsets = work.ints(offsets),
          .lengths = work.ints(lengths),
          .rank = work.ints(rank),
          .order = work.ints(order),
          .sequence = work.ints(sequence),
          .position = work.ints(position)};
}

Values Batch::uniform(Workspace& work, Index width, double scale) const {
  Values values = work.uniform(used_rows() * width, scale);
  values.resize(rows() * width, kNaN);
  return values;
}

}  // namespace reel::kernels::cases
