#pragma once

#include <reel/kernels/device.h>

#include <limits>
#include <memory>
#include <random>
#include <string>
#include <vector>

namespace reel::kernels::cases {

/// A host copy of an array of any type.
using Values = std::vector<double>;

inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInf = std::numeric_limits<double>::infinity();
/// What NaN is to reals: it fills the integers that a kernel must overwrite, or must not read.
inline constexpr int kGarbage = 0x7adbad;

struct Output {
  std::string name;
  DType type;
  Values values;
  double product_error = 0;  ///< of the device that gave it
};

/// One case's arrays on one device, reached only by allocate, upload and download.
class Workspace {
 public:
  explicit Workspace(const Device& device) : Workspace(device, device.driver().open()) {}
  /// Through a backend of that device that is open already.
  Workspace(Device device, std::shared_ptr<Backend> backend)
      : device_(std::move(device)), backend_(std::move(backend)) {}

  Backend& backend() { return *backend_; }
  DType real() const { return device_.real(); }

  // Seeded numbers, the same in every workspace, and exact in f32.

  Values between(Index count, double low, double high);
  Values uniform(Index count, double scale = 1) { return between(count, -scale, scale); }
  /// From `low` to `high`, both included.
  std::vector<int> integers(Index count, int low, int high);

  // Inputs.

  void* array(DType type, const Values& values);
  Real* reals(const Values& values) { return static_cast<Real*>(array(real(), values)); }
  Real* random(Index count, double scale = 1) { return reals(uniform(count, scale)); }
  Real* blank(Index count) { return reals(Values(count, kNaN)); }
  int* ints(const std::vector<int>& values);

  // Outputs.

  /// Makes an array one of the outputs as it stands, for a kernel that adds to it or changes it.
  template <class T>
  T* watch(const std::string& name, T* data) {
    arrays_[find(data)].name = name;
    return data;
  }
  Real* output(const std::string& name, Index count) { return watch(name, blank(count)); }
  int* int_output(const std::string& name, Index count);

  Values read(const void* data);
  void write(const void* data, const Values& values);
  std::vector<Output> outputs();
  /// Every array, inputs too, so that a step can be run again from the same start.
  std::vector<Values> read_all();
  void write_all(const std::vector<Values>& all);

  // For the gradient check.

  /// The objective is the sum over these of output * weights. Null weights are ones.
  struct Term {
    const Real* output;
    const Real* weights = nullptr;
  };
  /// The step writes the objective's gradient at `input` to `grad`, or adds it.
  struct Gradient {
    const Real* input;
    const Real* grad;
  };
  std::vector<Term> objective;
  std::vector<Gradient> gradients;

  const std::string& name_of(const void* data) const { return arrays_[find(data)].name; }

 private:
  struct Array {
    std::shared_ptr<void> memory;
    DType type;
    Index count;
    std::string name;  // empty unless it is an output
  };

  std::size_t find(const void* data) const;

  Device device_;
  std::shared_ptr<Backend> backend_;
  std::mt19937 bits_{1};  // every device must see the same inputs
  std::vector<Array> arrays_;
};

}  // namespace reel::kernels::cases
