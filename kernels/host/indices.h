#pragma once

// The host backends check all of a kernel's indices before they start on it.

#include "shared/faults.h"

namespace reel::kernels {

inline void check(const Fault& fault) {
  if (fault) raise_fault(fault);
}

inline void check_ids(const Bags& bags) {
  for (Index bag = 0; bag < bags.count; ++bag) {
    check(starts_fault(bags, bag));
    for (Index i = bags.begin(bag); i < bags.end(bag); ++i) check(id_fault(bags, i));
  }
}

inline void check_places(const UnrollArgs& args) {
  if (args.places == nullptr) return;
  const Index rows = args.layer.packing.rows;
  check_ids({rows, args.xu_rows, args.layer.width(), rows, args.places});
}

inline void check_labels(const int* labels, Index rows, Index classes) {
  for (Index row = 0; row < rows; ++row) check(label_fault(labels, row, classes));
}

inline void check_labels(const CrfArgs& args) {
  if (args.labels == nullptr) return;
  for (Index row = 0; row < args.chain.packing.used_rows(); ++row) check(label_fault(args, row));
}

}  // namespace reel::kernels
