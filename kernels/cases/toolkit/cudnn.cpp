// cuDNN's LSTM, with its standard algorithm.

#include "cases/peers/peers.h"

#if __has_include(<cudnn.h>)
#include <cudnn.h>
#endif

#if CUDNN_MAJOR >= 9

#include <algorithm>
#include <array>
#include <functional>

#include "cases/peers/shared_library.h"
#include "cases/toolkit/card_peer.h"
#include "shared/cast.h"

namespace reel::kernels::cases {
namespace {

const SharedLibrary& cudnn() {
  static const SharedLibrary library(fmt::format("libcudnn.so.{}", CUDNN_MAJOR));
  return library;
}

void check(cudnnStatus_t status, const char* function) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  throw DeviceError("{}: {}", function, REEL_LOADED(cudnn(), cudnnGetErrorString)(status));
}

#define REEL_CUDNN(function, ...) check(REEL_LOADED(cudnn(), function)(__VA_ARGS__), #function)
/// A new handle or descriptor, owned.
#define REEL_CUDNN_NEW(kind) \
  create(REEL_LOADED(cudnn(), cudnnCreate##kind), REEL_LOADED(cudnn(), cudnnDestroy##kind))

template <class Handle>
gpu::Owned<Handle> create(cudnnStatus_t (*make)(Handle*), cudnnStatus_t (*destroy)(Handle)) {
  Handle handle = nullptr;
  check(make(&handle), "cudnnCreate");
  return {handle, destroy};
}

/// For one row of the table, without states, masks or spare rows. reel's packed rows are cuDNN's.
/// The weights are copied once into its layout, and their gradients stay there until a download.
class CudnnLstm final : public CardPeer {
 public:
  CudnnLstm(const Device& base, const gpu::Card& card) : CardPeer(base, card) {
    card.make_current();
    handle_ = REEL_CUDNN_NEW();
  }

  void recurrent_forward(const RecurrentArgs& args) override {
    REEL_CUDNN(cudnnSetStream, handle_.get(), stream().handle());
    if (weights_.memory == nullptr) prepare(args);
    REEL_CUDNN(cudnnRNNForward, handle_.get(), layer_.get(), CUDNN_FWD_MODE_TRAINING, lengths(),
               x_.get(), args.x, y_.get(), args.y, state_.get(), nullptr, nullptr, state_.get(),
               nullptr, nullptr, weights_.bytes, weights_.data(), work_.bytes, work_.data(),
               reserve_.bytes, reserve_.data());
  }

  void recurrent_backward(const RecurrentArgs& args, const RecurrentGrads& grads) override {
    if (weight_grads_.memory == nullptr) {
      weight_grads_ = space_of(weights_.bytes);
      for (int d = 0; d < args.directions; ++d) {
        const auto [du, dw, db] = grads.weights[d];
        fetches_[d] = import_weights(args, d, {du, dw, db}, weight_grads_);
      }
    }
    REEL_CUDNN(cudnnRNNBackwardData_v8, handle_.get(), layer_.get(), lengths(), y_.get(), args.y,
               grads.y, x_.get(), grads.x, state_.get(), nullptr, nullptr, nullptr, state_.get(),
               nullptr, nullptr, nullptr, weights_.bytes, weights_.data(), work_.bytes,
               work_.data(), reserve_.bytes, reserve_.data());
    REEL_CUDNN(cudnnRNNBackwardWeights_v8, handle_.get(), layer_.get(), CUDNN_WGRAD_MODE_ADD,
               lengths(), x_.get(), args.x, state_.get(), nullptr, y_.get(), args.y,
               weight_grads_.bytes, weight_grads_.data(), work_.bytes, work_.data(), reserve_.bytes,
               reserve_.data());
  }

  void download(void* host, const void* device, Index bytes) override {
    for (const std::vector<CopyArgs>& direction : fetches_) {
      for (const CopyArgs& fetch : direction) copy(fetch);
    }
    CardPeer::download(host, device, bytes);
  }

 private:
  struct Space {
    std::size_t bytes = 0;
    std::shared_ptr<void> memory;

    void* data() const { return memory.get(); }
  };

  Space space_of(std::size_t bytes) { return {bytes, allocate(static_cast<Index>(bytes))}; }
  const int* lengths() const { return static_cast<const int*>(lengths_.data()); }

  void prepare(const RecurrentArgs& args) {
    describe_layer(args);
    describe_batch(args);
    std::size_t weights = 0, work = 0, reserve = 0;
    REEL_CUDNN(cudnnGetRNNWeightSpaceSize, handle_.get(), layer_.get(), &weights);
    REEL_CUDNN(cudnnGetRNNTempSpaceSizes, handle_.get(), layer_.get(), CUDNN_FWD_MODE_TRAINING,
               x_.get(), &work, &reserve);
    weights_ = space_of(weights);
    work_ = space_of(work);
    reserve_ = space_of(reserve);
    for (int d = 0; d < args.directions; ++d) import_weights(args, d, args.weights[d], weights_);
  }

  void describe_layer(const RecurrentArgs& args) {
    const gpu::Card& card = stream().card();
    const int hidden = card.narrow(args.hidden);
    REEL_CUDNN(cudnnSetDropoutDescriptor, no_dropout_.get(), handle_.get(), 0, nullptr, 0, 0);
    // cuDNN's default maths would allow TF32.
    REEL_CUDNN(cudnnSetRNNDescriptor_v8, layer_.get(), CUDNN_RNN_ALGO_STANDARD, CUDNN_LSTM,
               CUDNN_RNN_SINGLE_INP_BIAS,
               args.directions == 2 ? CUDNN_BIDIRECTIONAL : CUDNN_UNIDIRECTIONAL,
               CUDNN_LINEAR_INPUT, CUDNN_DATA_FLOAT, CUDNN_DATA_FLOAT,
               card.precision() != Precision::fp32 ? CUDNN_DEFAULT_MATH : CUDNN_FMA_MATH,
               card.narrow(args.input), hidden, hidden, 1, no_dropout_.get(),
               CUDNN_RNN_PADDED_IO_DISABLED);
  }

  void describe_batch(const RecurrentArgs& args) {
    const gpu::Card& card = stream().card();
    const int batch = card.narrow(args.packing.batch);
    const int hidden = card.narrow(args.hidden);
    const Index bytes = batch * Index{sizeof(int)};
    std::vector<int> sorted(batch);
    download(sorted.data(), args.packing.lengths, bytes);
    std::ranges::sort(sorted, std::greater());
    lengths_ = space_of(bytes);
    upload(lengths_.data(), sorted.data(), bytes);

    const auto describe = [&](cudnnRNNDataDescriptor_t rows, int width) {
      REEL_CUDNN(cudnnSetRNNDataDescriptor, rows, CUDNN_DATA_FLOAT,
                 CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED, sorted.front(), batch, width,
                 sorted.data(), nullptr);
    };
    describe(x_.get(), card.narrow(args.input));
    describe(y_.get(), args.directions * hidden);
    const std::array sizes = {args.directions, batch, hidden};
    const std::array strides = {batch * hidden, hidden, 1};
    REEL_CUDNN(cudnnSetTensorNdDescriptor, state_.get(), CUDNN_DATA_FLOAT, 3, sizes.data(),
               strides.data());
  }

  /// Copies one direction's arrays into `space`, and returns the copies that lead back. cuDNN keeps
  /// a matrix [hidden, rows] for each gate, in reel's order: four of U, with the biases, then of W.
  std::vector<CopyArgs> import_weights(const RecurrentArgs& args, int direction,
                                       const RecurrentWeights<const Real*>& arrays,
                                       const Space& space) {
    const auto matrix_shape = REEL_CUDNN_NEW(TensorDescriptor);
    const auto bias_shape = REEL_CUDNN_NEW(TensorDescriptor);
    std::vector<CopyArgs> back;
    const auto transfer = [&](const Real* array, Index rows, Index gate, void* theirs) {
      auto* ours = const_cast<float*>(as<float>(array)) + gate * args.hidden;
      const Dims sizes = {rows, args.hidden};
      const Dims our_strides = {args.width(), 1};
      const Dims their_strides = {1, rows};
      copy({{2, sizes, theirs, their_strides, {ours, our_strides}}, DType::f32, DType::f32});
      back.push_back(
          {{2, sizes, ours, our_strides, {theirs, their_strides}}, DType::f32, DType::f32});
    };
    for (int part = 0; part < 8; ++part) {
      void* matrix = nullptr;
      void* bias = nullptr;
      REEL_CUDNN(cudnnGetRNNWeightParams, handle_.get(), layer_.get(), direction, space.bytes,
                 space.data(), part, matrix_shape.get(), &matrix, bias_shape.get(), &bias);
      if (part < 4) {
        transfer(arrays.u, args.input, part, matrix);
        transfer(arrays.b, 1, part, bias);
      } else {
        transfer(arrays.w, args.hidden, part - 4, matrix);
      }
    }
    return back;
  }

  gpu::Owned<cudnnHandle_t> handle_;
  gpu::Owned<cudnnDropoutDescriptor_t> no_dropout_ = REEL_CUDNN_NEW(DropoutDescriptor);
  gpu::Owned<cudnnRNNDescriptor_t> layer_ = REEL_CUDNN_NEW(RNNDescriptor);
  gpu::Owned<cudnnRNNDataDescriptor_t> x_ = REEL_CUDNN_NEW(RNNDataDescriptor);
  gpu::Owned<cudnnRNNDataDescriptor_t> y_ = REEL_CUDNN_NEW(RNNDataDescriptor);
  gpu::Owned<cudnnTensorDescriptor_t> state_ = REEL_CUDNN_NEW(TensorDescriptor);
  Space lengths_, weights_, weight_grads_, work_, reserve_;
  std::array<std::vector<CopyArgs>, 2> fetches_;
};

}  // namespace

void add_cudnn(std::vector<Variant>& all, const CudaOptions& options) {
  if (!cudnn().is_there()) return;
  all.push_back({"cudnn",
                 {"recurrent/lstm+dense/", "recurrent/lstm+both/tagger-"},
                 CardPeer::device<CudnnLstm>(options)});
}

}  // namespace reel::kernels::cases

#else

void reel::kernels::cases::add_cudnn(std::vector<Variant>& /*all*/,
                                     const CudaOptions& /*options*/) {}

#endif
