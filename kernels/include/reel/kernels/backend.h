#pragma once

#include <reel/kernels/arguments.h>
#include <reel/kernels/function_ref.h>

#include <cstdint>
#include <memory>

namespace reel::kernels {

/// One thread's use of a device. A call may return before it has run, but sees the results of every
/// call that returned before it, through any backend of the device. Only `download` and
/// `synchronize` wait, and the error for a bad index or label may come from the next of those.
/// arguments.h says what each kernel computes.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// Device memory, aligned to 64 bytes. It may outlive this object.
  virtual std::shared_ptr<void> allocate(Index bytes) = 0;
  /// `host` may be reused as soon as this returns.
  virtual void upload(void* device, const void* host, Index bytes) = 0;
  virtual void download(void* host, const void* device, Index bytes) = 0;
  virtual void synchronize() = 0;
  /// Waits for the calls that `work` makes, and returns how long the device took over them.
  virtual double seconds_of(FunctionRef<> work) = 0;

  /// Runs `step`, or repeats the kernel calls that it made when last given this key. A step
  /// therefore makes the same calls whenever its key is the same, and no uploads or downloads.
  /// A key's first step is always run, so that arenas have grown before any is recorded; later
  /// ones may not allocate. A replay inside a step is just a part of that step.
  virtual void replay(std::uint64_t key, FunctionRef<> step) = 0;
  /// A recorded step holds addresses. Call this before the memory that it used is freed.
  virtual void forget_replays() = 0;

  virtual void increment(int* counter) = 0;
  virtual void copy(const CopyArgs& args) = 0;
  virtual void map(const MapArgs& args) = 0;
  virtual void reduce(const ReduceArgs& args) = 0;
  virtual void gemm(const GemmArgs& args) = 0;

  /// How much `args.packed` needs, which may be nothing.
  virtual Index frozen_bytes(const FreezeArgs& args) const = 0;
  virtual void freeze(const FreezeArgs& args) = 0;

  virtual void gather(const GatherArgs& args) = 0;
  virtual void scatter(const ScatterArgs& args) = 0;

  virtual void random(const RandomArgs& args) = 0;
  virtual void dropout(const DropoutArgs& args) = 0;

  virtual void softmax(const SoftmaxArgs& args) = 0;
  virtual void cross_entropy(const CrossEntropyArgs& args) = 0;
  virtual void within_class_forward(const WithinClassArgs& args) = 0;
  virtual void within_class_backward(const WithinClassArgs& args,
                                     const WithinClassGrads& grads) = 0;

  virtual void row_map(const RowMapArgs& args) = 0;
  virtual void pool_forward(const PoolArgs& args) = 0;
  virtual void pool_backward(const PoolArgs& args) = 0;

  /// How many elements `args.saved` needs. Their layout is the backend's own.
  virtual Index recurrent_saved_size(const RecurrentArgs& args) const = 0;
  virtual void recurrent_forward(const RecurrentArgs& args) = 0;
  virtual void recurrent_backward(const RecurrentArgs& args, const RecurrentGrads& grads) = 0;
  virtual void unroll(const UnrollArgs& args) = 0;

  virtual void normalize_forward(const NormalizeArgs& args) = 0;
  virtual void normalize_backward(const NormalizeArgs& args, const InputGrad& grads) = 0;
  virtual void attention_forward(const AttentionArgs& args) = 0;
  virtual void attention_backward(const AttentionArgs& args, const InputGrad& grads) = 0;

  virtual void crf(const CrfArgs& args) = 0;
  virtual void viterbi(const ViterbiArgs& args) = 0;

  virtual void grad_norm(const GradNormArgs& args) = 0;
  virtual void update(const UpdateArgs& args) = 0;
};

}  // namespace reel::kernels
