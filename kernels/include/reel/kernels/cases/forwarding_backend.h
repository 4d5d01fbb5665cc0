#pragma once

#include <reel/kernels/device.h>

#include <memory>
#include <string>
#include <utility>

namespace reel::kernels::cases {

/// Passes every call on to another backend, so that a subclass can replace just one kernel.
class ForwardingBackend : public Backend {
 public:
  explicit ForwardingBackend(const Device& device) : to_(device.driver().open()) {}

  std::shared_ptr<void> allocate(Index bytes) override { return to_->allocate(bytes); }
  void upload(void* device, const void* host, Index bytes) override {
    to_->upload(device, host, bytes);
  }
  void download(void* host, const void* device, Index bytes) override {
    to_->download(host, device, bytes);
  }
  void synchronize() override { to_->synchronize(); }
  double seconds_of(FunctionRef<> work) override { return to_->seconds_of(work); }
  void replay(std::uint64_t key, FunctionRef<> step) override { to_->replay(key, step); }
  void forget_replays() override { to_->forget_replays(); }
  void increment(int* counter) override { to_->increment(counter); }
  void copy(const CopyArgs& args) override { to_->copy(args); }
  void map(const MapArgs& args) override { to_->map(args); }
  void reduce(const ReduceArgs& args) override { to_->reduce(args); }
  void gemm(const GemmArgs& args) override { to_->gemm(args); }
  Index frozen_bytes(const FreezeArgs& args) const override { return to_->frozen_bytes(args); }
  void freeze(const FreezeArgs& args) override { to_->freeze(args); }
  void gather(const GatherArgs& args) override { to_->gather(args); }
  void scatter(const ScatterArgs& args) override { to_->scatter(args); }
  void random(const RandomArgs& args) override { to_->random(args); }
  void dropout(const DropoutArgs& args) override { to_->dropout(args); }
  void softmax(const SoftmaxArgs& args) override { to_->softmax(args); }
  void cross_entropy(const CrossEntropyArgs& args) override { to_->cross_entropy(args); }
  void within_class_forward(const WithinClassArgs& args) override {
    to_->within_class_forward(args);
  }
  void within_class_backward(const WithinClassArgs& args, const WithinClassGrads& grads) override {
    to_->within_class_backward(args, grads);
  }
  void row_map(const RowMapArgs& args) override { to_->row_map(args); }
  void pool_forward(const PoolArgs& args) override { to_->pool_forward(args); }
  void pool_backward(const PoolArgs& args) override { to_->pool_backward(args); }
  Index recurrent_saved_size(const RecurrentArgs& args) const override {
    return to_->recurrent_saved_size(args);
  }
  void recurrent_forward(const RecurrentArgs& args) override { to_->recurrent_forward(args); }
  void recurrent_backward(const RecurrentArgs& args, const RecurrentGrads& grads) override {
    to_->recurrent_backward(args, grads);
  }
  void unroll(const UnrollArgs& args) override { to_->unroll(args); }
  void normalize_forward(const NormalizeArgs& args) override { to_->normalize_forward(args); }
  void normalize_backward(const NormalizeArgs& args, const InputGrad& grads) override {
    to_->normalize_backward(args, grads);
  }
  void attention_forward(const AttentionArgs& args) override { to_->attention_forward(args); }
  void attention_backward(const AttentionArgs& args, const InputGrad& grads) override {
    to_->attention_backward(args, grads);
  }
  void crf(const CrfArgs& args) override { to_->crf(args); }
  void viterbi(const ViterbiArgs& args) override { to_->viterbi(args); }
  void grad_norm(const GradNormArgs& args) override { to_->grad_norm(args); }
  void update(const UpdateArgs& args) override { to_->update(args); }

 private:
  std::unique_ptr<Backend> to_;
};

/// `base`, seen through a subclass of ForwardingBackend.
template <class Subclass>
Device device_with(const Device& base) {
  Device::Driver driver = base.driver();
  driver.open = [base] { return std::make_unique<Subclass>(base); };
  return Device(std::move(driver));
}

}  // namespace reel::kernels::cases
