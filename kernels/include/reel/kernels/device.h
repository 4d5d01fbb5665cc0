#pragma once

#include <reel/kernels/backend.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace reel {

struct CpuOptions {
  int threads = 0;          ///< 0 for every core that the process may use
  std::string simd;         ///< one of Device::simd_targets(); empty for the best
  DType real = DType::f32;  ///< any other is refused
};

/// How far a card's matrix products may round their inputs, to use its tensor cores: not at all, to
/// 10 bits, or to 7. All else is fp32.
enum class Precision { fp32, tf32, bf16 };

inline constexpr std::array<std::string_view, 3> kPrecisionNames = {"fp32", "tf32", "bf16"};

constexpr std::string_view name_of(Precision precision) {
  return kPrecisionNames[static_cast<std::size_t>(precision)];
}

struct CudaOptions {
  int index = 0;  ///< which card
  Precision precision = Precision::fp32;
  /// Without it, every call is launched by itself, every product goes to cuBLAS, and a loop through
  /// time takes launches at each step. That is slower, and is there to be compared with.
  bool tuned = true;
  /// Without it, only the loops through time go back to launches at each step.
  bool persistent = true;
};

/// Where tensors live and kernels run. Copies share one device, and threads may share them.
class Device {
 public:
  /// What a kind of device supplies.
  struct Driver {
    std::string name;
    DType real = DType::f32;
    std::function<std::unique_ptr<kernels::Backend>()> open;
    /// What to round a ragged batch's rows or steps up to, so that replays meet few shapes.
    std::function<Index(Index)> capacity = [](Index exact) { return exact; };
    /// How much a matrix product may change each input, relative to it, before it multiplies.
    double product_error = 0;
    int threads = 1;  ///< of the CPU, that share each kernel
    /// Calls `job` for each part on those threads, and waits. `job` must not throw. The kernels
    /// that it calls stay on its own thread.
    std::function<void(Index parts, FunctionRef<Index> job)> share = [](Index parts, auto job) {
      for (Index part = 0; part < parts; ++part) job(part);
    };
  };

  explicit Device(Driver driver) : driver_(std::make_shared<const Driver>(std::move(driver))) {}

  /// SIMD kernels on a pool of threads.
  static Device cpu(const CpuOptions& options = {});
  /// An NVIDIA card. Throws a DeviceError that names what is missing, if anything is.
  static Device cuda(const CudaOptions& options = {});
  /// Plain loops on one thread: the oracle for the others, and the only one that has f64.
  static Device reference(DType real = DType::f64);

  /// The instruction sets that this build and this processor share, best first.
  static std::vector<std::string> simd_targets();

  const Driver& driver() const { return *driver_; }
  const std::string& name() const { return driver_->name; }
  DType real() const { return driver_->real; }

  bool operator==(const Device&) const = default;

 private:
  std::shared_ptr<const Driver> driver_;
};

}  // namespace reel
