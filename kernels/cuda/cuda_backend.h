#pragma once

#include <reel/kernels/arena.h>
#include <reel/kernels/backend.h>

#include <optional>

#include "cuda/cublas.h"
#include "cuda/graphs.h"
#include "cuda/uploader.h"
#include "shared/faults.h"

namespace reel::kernels::gpu {

/// Every kernel in fp32 on one card. Each .cu file holds a family of them.
///
/// What a kernel launches depends only on sizes that the host knows, and every sum has a fixed
/// order, so a step can be recorded and gives the same bytes each time.
class CudaBackend final : public Backend {
 public:
  CudaBackend(const Card& card, const CublasLibrary& cublas);
  ~CudaBackend() override;

  std::shared_ptr<void> allocate(Index bytes) override;
  void upload(void* device, const void* host, Index bytes) override;
  void download(void* host, const void* device, Index bytes) override;
  void synchronize() override;
  double seconds_of(FunctionRef<> work) override;
  void replay(std::uint64_t key, FunctionRef<> step) override { graphs_.replay(key, step); }
  void forget_replays() override { graphs_.forget(); }

  void increment(int* counter) override;
  void copy(const CopyArgs& args) override;
  void map(const MapArgs& args) override;
  void reduce(const ReduceArgs& args) override;
  void gemm(const GemmArgs& args) override;
  // cuBLAS reads a matrix where it lies.
  Index frozen_bytes(const FreezeArgs& /*args*/) const override { return 0; }
  void freeze(const FreezeArgs& /*args*/) override {}
  void gather(const GatherArgs& args) override;
  void scatter(const ScatterArgs& args) override;
  void random(const RandomArgs& args) override;
  void dropout(const DropoutArgs& args) override;
  void softmax(const SoftmaxArgs& args) override;
  void cross_entropy(const CrossEntropyArgs& args) override;
  void within_class_forward(const WithinClassArgs& args) override;
  void within_class_backward(const WithinClassArgs& args, const WithinClassGrads& grads) override;
  void row_map(const RowMapArgs& args) override;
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
  /// By key, with equal keys in their old order. The result is in the scratch arena.
  Pairs sort(const Pairs& pairs, int count, Index greatest_key);
  /// The first bad index since the host last looked, on the device.
  Fault* fault() const { return static_cast<Fault*>(fault_.get()); }
  void clear_fault();
  void queue_download(void* host, const void* device, Index bytes);

  bool add_if_small(const std::optional<SmallOp>& op);
  /// sums += the sum of x's rows
  void add_rows(const Real* x, Index rows, Index width, Real* sums);

  /// Up to kMostProducts that do not depend on each other. One whose a is ones has one row, and
  /// accumulates.
  void multiply(std::span<const Product> products);
  bool is_small(const Product& product) const;
  void multiply_small(std::span<const Product> products);
  void multiply_large(Product product);
  /// In the scratch arena, as floats or Bfloats, with zeros in the stored rows from *live on.
  Matrix dense_copy(const Matrix& matrix, Index rows, Index columns, bool bfloat,
                    const int* live = nullptr);
  Cublas& cublas();

  // The loops through time, which find x U in the saved gates, and leave dz there. The first two do
  // nothing, and say so, if the layer does not suit them.
  bool forward_on_chip(const RecurrentArgs& args);
  bool backward_on_chip(const RecurrentArgs& args, const RecurrentGrads& grads);
  void forward_by_steps(const RecurrentArgs& args);
  void backward_by_steps(const RecurrentArgs& args, const RecurrentGrads& grads);
  std::array<Matrix, 2> step_weights(const RecurrentArgs& args, bool transposed);

  Stream stream_;
  Graphs graphs_;
  Uploader uploader_;
  CublasLibrary cublas_library_;
  std::optional<Cublas> cublas_;  // made by the first product
  std::shared_ptr<void> fault_;
  /// A kernel may give its part back while it is still queued: the next to take it is queued later.
  Arena scratch_;
};

}  // namespace reel::kernels::gpu
