#pragma once

// The one table of kernel cases. Each row is checked against the reference backend, checked
// against finite differences if it has a gradient, and timed if it is a benchmark shape.

#include <reel/kernels/cases/workspace.h>
#include <reel/kernels/device.h>

#include <functional>
#include <string>
#include <vector>

namespace reel::kernels::cases {

/// Calls a row's kernels, and may be run many times. It makes no uploads or downloads.
using Step = std::function<void(Backend&)>;

/// Puts a row's inputs and outputs on a device.
using Setup = std::function<Step(Workspace&)>;

struct Case {
  std::string name;  ///< kernel/variant/shape
  /// The most roundings on the way to one output element. Each may cost epsilon * (1 + |element|).
  Index roundings = 0;
  Index flops = 0;
  Index moved = 0;      ///< the elements that one step must read or write
  Index rewritten = 0;  ///< how many elements count twice there, as both read and written
  bool benchmark = false;
  bool differentiable = false;  ///< whether `setup` declares an objective and gradients
  Setup setup;
  /// For shapes too big for the reference: a small case whose outputs, repeated, are this one's.
  Setup shortcut;

  std::string kernel() const { return name.substr(0, name.find('/')); }
  Index bytes(DType real) const { return moved * size_of(real); }
  /// The memory that those bytes take up.
  Index working_set(DType real) const { return (moved - rewritten) * size_of(real); }
};

using Table = std::vector<Case>;

/// Every row, for every kernel of Backend.
Table table();

/// The outputs of one step on `device`.
std::vector<Output> run(const Case& row, const Device& device);

/// The outputs of one step on the f64 reference backend.
std::vector<Output> expected(const Case& row);

/// Names the first element that is out of tolerance; empty if none is. A NaN or an infinity
/// matches only itself.
std::string mismatch(const Case& row, const std::vector<Output>& got,
                     const std::vector<Output>& wanted);

/// Names the first gradient of the f64 reference that disagrees with a central difference along a
/// random direction; empty if none does.
std::string gradient_mismatch(const Case& row);

/// Another way to compute one kernel, which is checked and timed beside the backends' own.
struct Variant {
  std::string name;
  std::vector<std::string> prefixes;  ///< of the names of the rows that it can compute
  Device device;                      ///< a device with that one kernel replaced

  bool covers(const Case& row) const;
};

/// Those listed in kernels/cases/variants.cpp, and the other libraries that this machine has.
std::vector<Variant> variants(const CpuOptions& options = {});
std::vector<Variant> card_variants(const CudaOptions& options);

/// Versions of one kernel on one thread, from the naive one up to reel's own.
struct Ladder {
  std::vector<std::string> rows;  ///< the names of those to time it on
  std::vector<Variant> rungs;
};

/// For one of Device::simd_targets(), or the best.
std::vector<Ladder> ladders(const std::string& simd = {});

}  // namespace reel::kernels::cases
