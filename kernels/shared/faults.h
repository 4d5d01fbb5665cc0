#pragma once

// Indices come from users' data, so every backend checks them before it follows them. A GPU cannot
// throw, so a check gives a value, which the host raises.

#include <reel/kernels/arguments.h>

namespace reel::kernels {

struct Fault {
  enum Kind : int { none, bad_starts, bad_id, bad_label, partly_labelled };

  int kind = none;
  Index value = 0, row = 0, limit = 0;

  constexpr explicit operator bool() const { return kind != none; }
};

/// Throws the Error that describes it.
[[noreturn]] void raise_fault(const Fault& fault);

constexpr Fault starts_fault(const Bags& bags, Index bag) {
  const bool valid =
      bags.starts == nullptr ||
      (0 <= bags.begin(bag) && bags.begin(bag) <= bags.end(bag) && bags.end(bag) <= bags.capacity);
  return valid ? Fault{} : Fault{.kind = Fault::bad_starts, .limit = bags.capacity};
}

constexpr Fault id_fault(const Bags& bags, Index i) {
  const bool valid = bags.ids[i] >= kNone && bags.ids[i] < bags.table_rows;
  return valid ? Fault{} : Fault{Fault::bad_id, bags.ids[i], i, bags.table_rows};
}

constexpr Fault label_fault(const int* labels, Index row, Index classes) {
  const bool valid = labels[row] >= kNone && labels[row] < classes;
  return valid ? Fault{} : Fault{Fault::bad_label, labels[row], row, classes};
}

/// For a row that is not spare, of a CRF that has labels.
constexpr Fault label_fault(const CrfArgs& args, Index row) {
  if (const Fault fault = label_fault(args.labels, row, args.chain.tags)) return fault;
  const int seq = args.chain.packing.sequence[row];
  const bool valid = (args.labels[row] == kNone) == args.skips(seq);
  return valid ? Fault{} : Fault{Fault::partly_labelled, seq};
}

}  // namespace reel::kernels
