#include "shared/faults.h"

#include <reel/kernels/error.h>

namespace reel::kernels {

void raise_fault(const Fault& fault) {
  const auto& [kind, value, row, limit] = fault;
  switch (kind) {
    case Fault::bad_starts:
      throw Error("gather: the bags' starts must rise from 0 to at most {}, the ids", limit);
    case Fault::bad_id: throw Error("gather: index {} is outside a table of {} rows", value, limit);
    case Fault::bad_label:
      throw Error("label {} in row {} is not one of {} classes", value, row, limit);
    default: throw Error("crf: sequence {} is labelled only in part", value);
  }
}

}  // namespace reel::kernels
