// Declared once for each instruction set; simd.h explains the guard.
#if defined(REEL_CPU_BACKEND_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REEL_CPU_BACKEND_H
#undef REEL_CPU_BACKEND_H
#else
#define REEL_CPU_BACKEND_H
#endif

#include <hwy/highway.h>

#include <memory>
#include <utility>

#include "cpu/team.h"
#include "host/host_backend.h"
#include "shared/cast.h"

namespace reel::kernels::HWY_NAMESPACE {

class CpuBackend final : public HostBackend {
 public:
  explicit CpuBackend(std::shared_ptr<ThreadPool> pool)
      : HostBackend(DType::f32), team_(std::move(pool)) {}

  void map(const MapArgs& args) override;
  void reduce(const ReduceArgs& args) override;
  void gemm(const GemmArgs& args) override;
  Index frozen_bytes(const FreezeArgs& args) const override;
  void freeze(const FreezeArgs& args) override;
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

 private:
  Team team_;
};

inline std::unique_ptr<Backend> open_backend(std::shared_ptr<ThreadPool> pool) {
  return std::make_unique<CpuBackend>(std::move(pool));
}

}  // namespace reel::kernels::HWY_NAMESPACE

#endif
