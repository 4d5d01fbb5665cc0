#pragma once

// The table of cases as a check of one device, for `reel check` and before trusting a card.

#include <reel/kernels/cases.h>

namespace reel::kernels::cases {

enum class Coverage {
  quick,  ///< the largest small row of each variant of each kernel
  small,  ///< every row but the benchmark shapes
  all
};

struct KernelResult {
  std::string kernel;
  Index cases = 0;
  std::vector<std::string> failures;  ///< a line for each case that failed
};

struct Conformance {
  std::string device;
  std::vector<KernelResult> kernels;

  /// Empty if the device passed.
  std::string first_failure() const;
};

/// Runs each row, or each of one kernel, three times through Backend::replay. A GPU runs the first
/// plainly and the others as a graph. The first two must agree with the reference, and the last two
/// give the same bytes.
///
/// With TF32 or bf16 only the kernels that call cuBLAS are run, and of those not the ReLU RNN: a
/// unit that a rounded product tips past zero has a quite different gradient.
Conformance check_device(const Device& device, Coverage coverage, const std::string& kernel = {});

}  // namespace reel::kernels::cases
