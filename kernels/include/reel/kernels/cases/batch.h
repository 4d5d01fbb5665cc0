#pragma once

#include <reel/kernels/cases/workspace.h>

#include <string>
#include <vector>

namespace reel::kernels::cases {

/// The lengths of a ragged batch, and how far its capacities exceed them.
struct Batch {
  std::string name;
  std::vector<int> lengths;
  Index spare_rows = 0;
  Index spare_steps = 0;

  Index size() const { return std::ssize(lengths); }
  Index used_rows() const;
  Index rows() const { return used_rows() + spare_rows; }
  Index steps() const;

  /// The sequence of each used row.
  std::vector<int> sequences() const;

  /// Uploads the layout. The positions of spare rows are garbage.
  Packing pack(Workspace& work) const;

  /// Random [rows, width], with NaN in the spare rows.
  Values uniform(Workspace& work, Index width, double scale = 1) const;
};

}  // namespace reel::kernels::cases
