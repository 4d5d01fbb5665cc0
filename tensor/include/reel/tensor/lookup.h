#pragma once

#include <reel/tensor/tensor.h>

namespace reel {

using kernels::Combine;

/// Which rows of a table to fetch. An id of kNone fetches zeros.
struct Lookup {
  Tensor ids;  ///< i32, of any shape
  /// i32 [bags + 1], optional. With it, bag i combines ids[starts[i]] up to ids[starts[i + 1]].
  Tensor starts;
  Combine combine = Combine::sum;
};

/// For a table [rows, ...]: the shape of the ids (or [bags]) followed by that of a row.
Tensor gather(const Tensor& table, const Lookup& lookup);

/// The transpose of gather: adds each of `rows` to the table rows that it would have come from.
/// `touched`, an optional i32 [table rows], is set to 1 for those.
void scatter_add(const Tensor& table, const Lookup& lookup, const Tensor& rows,
                 const Tensor& touched = {});

}  // namespace reel
