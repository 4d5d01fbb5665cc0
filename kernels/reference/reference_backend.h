#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <type_traits>

#include "host/host_backend.h"
#include "shared/cast.h"

namespace reel::kernels::reference {

using std::exp;
using std::log;
using std::sqrt;
using std::tanh;

template <class T>
T constant(double value) {
  return static_cast<T>(value);
}

template <class T>
T where(bool condition, T yes, T no) {
  return condition ? yes : no;
}

template <class T>
T sigmoid(T x) {
  return 1 / (1 + exp(-x));
}

/// The chance that a standard normal number is below x.
template <class T>
T normal_below(T x) {
  return std::erfc(-x / std::numbers::sqrt2_v<T>) / 2;
}

/// Every kernel as plain loops over T, which is float or double. Written to be read and trusted.
template <class T>
class ReferenceBackend final : public HostBackend {
 public:
  ReferenceBackend() : HostBackend(std::is_same_v<T, float> ? DType::f32 : DType::f64) {}

  void map(const MapArgs& args) override;
  void reduce(const ReduceArgs& args) override;
  void gemm(const GemmArgs& args) override;
  // Plain loops read a matrix where it lies, and round nothing.
  Index frozen_bytes(const FreezeArgs& /*args*/) const override { return 0; }
  void freeze(const FreezeArgs& /*args*/) override {}
  void gather(const GatherArgs& args) override;
  void scatter(const ScatterArgs& args) override;
  void dropout(const DropoutArgs& args) override;
  void softmax(const SoftmaxArgs& args) override;
  void cross_entropy(const CrossEntropyArgs& args) override;
  void within_class_forward(const WithinClassArgs& args) override;
  void within_class_backward(const WithinClassArgs& args, const WithinClassGrads& grads) override;
  void pool_forward(const PoolArgs& args) override;
  void pool_backward(const PoolArgs& args) override;
  Index recurrent_saved_size(const RecurrentArgs& args) const override;
  void recurrent_forward(const RecurrentArgs& args) override;
  void recurrent_backward(const RecurrentArgs& args, const RecurrentGrads& grads) override;
  void unroll(const UnrollArgs& args) override;
  void normalize_forward(const NormalizeArgs& args) override;
  void normalize_backward(const NormalizeArgs& args, const InputGrad& grads) override;
  void attention_forward(const AttentionArgs& args) override;
  void attention_backward(const AttentionArgs& args, const InputGrad& grads) override;
  void crf(const CrfArgs& args) override;
  void viterbi(const ViterbiArgs& args) override;
  void grad_norm(const GradNormArgs& args) override;
  void update(const UpdateArgs& args) override;
};

}  // namespace reel::kernels::reference
