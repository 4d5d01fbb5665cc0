#pragma once

// Indices come from users' data, so the host backends check them before they follow them.

#include <reel/kernels/arguments.h>
#include <reel/kernels/error.h>

#include <algorithm>
#include <cmath>

namespace reel::kernels {

inline void check_ids(const Bags& bags) {
  if (bags.starts != nullptr && (bags.starts[0] < 0 || bags.starts[bags.count] > bags.capacity ||
                                 !std::is_sorted(bags.starts, bags.starts + bags.count + 1))) {
    throw Error("gather: the bags' starts must rise from 0 to at most {}, the ids", bags.capacity);
  }
  for (Index i = 0; i < bags.begin(bags.count); ++i) {
    if (bags.ids[i] < kNone || bags.ids[i] >= bags.table_rows) {
      throw Error("gather: index {} is outside a table of {} rows", bags.ids[i], bags.table_rows);
    }
  }
}

inline void check_labels(const int* labels, Index rows, Index classes) {
  for (Index row = 0; row < rows; ++row) {
    if (labels[row] < kNone || labels[row] >= classes) {
      throw Error("label {} in row {} is not one of {} classes", labels[row], row, classes);
    }
  }
}

/// Whether the CRF leaves out this sequence.
inline bool is_skipped(const CrfArgs& args, Index sequence) {
  const Packing& packing = args.chain.packing;
  return packing.lengths[sequence] == 0 ||
         (args.labels != nullptr && args.labels[packing.row(sequence, 0)] == kNone);
}

inline void check_labels(const CrfArgs& args) {
  if (args.labels == nullptr) return;
  const Packing& packing = args.chain.packing;
  check_labels(args.labels, packing.used_rows(), args.chain.tags);
  for (Index row = 0; row < packing.used_rows(); ++row) {
    if ((args.labels[row] == kNone) != is_skipped(args, packing.sequence[row])) {
      throw Error("crf: sequence {} is labelled only in part", packing.sequence[row]);
    }
  }
}

/// What a bag's sum is multiplied by.
inline double bag_weight(const Bags& bags, Index bag) {
  const auto count = static_cast<double>(bags.end(bag) - bags.begin(bag));
  if (bags.combine == Combine::sum || count == 0) return 1;
  return 1 / (bags.combine == Combine::mean ? count : std::sqrt(count));
}

}  // namespace reel::kernels
