// oneDNN's sgemm and LSTM, through the C interface of its version 2.

#include "cases/peers/peers.h"

#ifdef REEL_ONEDNN
#include <oneapi/dnnl/dnnl.h>
#endif

#if DNNL_VERSION_MAJOR == 2 && DNNL_CPU_RUNTIME == DNNL_RUNTIME_OMP

#include <algorithm>
#include <array>
#include <optional>

#include "cases/peers/shared_library.h"
#include "shared/cast.h"

namespace reel::kernels::cases {
namespace {

const SharedLibrary& onednn() {
  static const SharedLibrary library("libdnnl.so.2");
  return library;
}

void check(dnnl_status_t status, const char* function) {
  if (status == dnnl_success) return;
  throw Error("{} failed with status {}", function, static_cast<int>(status));
}

#define REEL_DNNL(function, ...) check(REEL_LOADED(onednn(), function)(__VA_ARGS__), #function)

dnnl_memory_desc_t describe(const std::vector<dnnl_dim_t>& sizes, dnnl_format_tag_t layout) {
  dnnl_memory_desc_t description;
  REEL_DNNL(dnnl_memory_desc_init_by_tag, &description, static_cast<int>(sizes.size()),
            sizes.data(), dnnl_f32, layout);
  return description;
}

/// A primitive with its arguments.
struct Call {
  dnnl_primitive_desc_t plan = nullptr;
  dnnl_primitive_t primitive = nullptr;
  std::vector<dnnl_exec_arg_t> arguments;

  /// The layout that it has chosen for an argument.
  const dnnl_memory_desc_t& layout(int argument) const {
    return *REEL_LOADED(onednn(), dnnl_primitive_desc_query_md)(plan, dnnl_query_exec_arg_md,
                                                                argument);
  }
};

/// Makes oneDNN's objects, and owns them.
class Engine {
 public:
  Engine() {
    REEL_DNNL(dnnl_engine_create, &engine_, dnnl_cpu, 0);
    owned_.emplace_back(engine_, REEL_LOADED(onednn(), dnnl_engine_destroy));
    REEL_DNNL(dnnl_stream_create, &stream_, engine_, dnnl_stream_default_flags);
    owned_.emplace_back(stream_, REEL_LOADED(onednn(), dnnl_stream_destroy));
  }
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() {
    while (!owned_.empty()) owned_.pop_back();  // the engine last
  }

  /// Over `data`, or else memory of its own.
  dnnl_memory_t memory(
      const dnnl_memory_desc_t& layout,
      const void* data = DNNL_MEMORY_ALLOCATE) {  // NOLINT(performance-no-int-to-ptr)
    dnnl_memory_t made = nullptr;
    REEL_DNNL(dnnl_memory_create, &made, &layout, engine_, const_cast<void*>(data));
    owned_.emplace_back(made, REEL_LOADED(onednn(), dnnl_memory_destroy));
    return made;
  }

  /// A backward pass needs the plan of its forward pass.
  Call prepare(const dnnl_rnn_desc_t& layer, dnnl_primitive_desc_t forward = nullptr) {
    dnnl_primitive_desc_t plan = nullptr;
    REEL_DNNL(dnnl_primitive_desc_create, &plan, &layer, nullptr, engine_, forward);
    return compile(plan);
  }

  /// The call that copies `from` to `to`, each in its own layout.
  Call reorder(dnnl_memory_t from, dnnl_memory_t to) {
    dnnl_primitive_desc_t plan = nullptr;
    REEL_DNNL(dnnl_reorder_primitive_desc_create, &plan, layout_of(from), engine_, layout_of(to),
              engine_, nullptr);
    Call call = compile(plan);
    call.arguments = {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}};
    return call;
  }

  void run(const Call& call) {
    REEL_DNNL(dnnl_primitive_execute, call.primitive, stream_,
              static_cast<int>(call.arguments.size()), call.arguments.data());
    REEL_DNNL(dnnl_stream_wait, stream_);
  }

 private:
  static const dnnl_memory_desc_t* layout_of(dnnl_memory_t memory) {
    const dnnl_memory_desc_t* layout = nullptr;
    REEL_DNNL(dnnl_memory_get_memory_desc, memory, &layout);
    return layout;
  }

  Call compile(dnnl_primitive_desc_t plan) {
    owned_.emplace_back(plan, REEL_LOADED(onednn(), dnnl_primitive_desc_destroy));
    Call call{plan};
    REEL_DNNL(dnnl_primitive_create, &call.primitive, plan);
    owned_.emplace_back(call.primitive, REEL_LOADED(onednn(), dnnl_primitive_destroy));
    return call;
  }

  dnnl_engine_t engine_ = nullptr;
  dnnl_stream_t stream_ = nullptr;
  std::vector<std::shared_ptr<void>> owned_;
};

/// One direction over sequences of one length, bound to the arrays of its first call. The weights
/// are reordered once, into the layouts that oneDNN asks for, and their gradients stay in its
/// layout until they are fetched. Both favour it: training would pay for them at every update.
///
/// It is given states of zeros, since without any, version 2.6 gets W's gradient wrong.
class Lstm {
 public:
  explicit Lstm(const RecurrentArgs& args)
      : args_(args),
        x_(describe({args.packing.steps, args.packing.batch, args.input}, dnnl_tnc)),
        y_(describe({args.packing.steps, args.packing.batch, args.hidden}, dnnl_tnc)),
        u_(gate_weights(args.input, dnnl_format_tag_any)),
        w_(gate_weights(args.hidden, dnnl_format_tag_any)),
        b_(describe({1, 1, 4, args.hidden}, dnnl_ldgo)),
        state_(describe({1, 1, args.packing.batch, args.hidden}, dnnl_ldnc)),
        zeros_(args.packing.batch * args.hidden) {
    dnnl_rnn_desc_t layer;
    REEL_DNNL(dnnl_lstm_forward_desc_init, &layer, dnnl_forward_training,
              dnnl_unidirectional_left2right, &x_, &state_, &state_, &u_, &w_, &b_, &y_, &state_,
              &state_, 0);
    forward_ = engine_.prepare(layer);
    workspace_ = engine_.memory(forward_.layout(DNNL_ARG_WORKSPACE));
    final_h_ = engine_.memory(state_);
    final_c_ = engine_.memory(state_);
    bind_forward_arrays(forward_);
  }

  void forward() { engine_.run(forward_); }

  void backward(const RecurrentGrads& grads) {
    if (backward_.primitive == nullptr) prepare_backward(grads);
    engine_.run(backward_);
  }

  void fetch_gradients() {
    for (const Call& fetch : fetches_) engine_.run(fetch);
  }

 private:
  /// reel's own layout is ldigo, and its order of gates is oneDNN's.
  dnnl_memory_desc_t gate_weights(Index rows, dnnl_format_tag_t layout) const {
    return describe({1, 1, rows, 4, args_.hidden}, layout);
  }

  /// Gives `call` a copy of a matrix [rows, 4 hidden], and returns what copies it back.
  Call bind_reordered(Call& call, int argument, Index rows, const Real* matrix) {
    dnnl_memory_t ours = engine_.memory(gate_weights(rows, dnnl_ldigo), matrix);
    dnnl_memory_t theirs = engine_.memory(call.layout(argument));
    engine_.run(engine_.reorder(ours, theirs));
    call.arguments.push_back({argument, theirs});
    return engine_.reorder(theirs, ours);
  }

  void bind(Call& call, int argument, const void* array) {
    call.arguments.push_back({argument, engine_.memory(call.layout(argument), array)});
  }

  void bind_forward_arrays(Call& call) {
    call.arguments.push_back({DNNL_ARG_WORKSPACE, workspace_});
    call.arguments.push_back({DNNL_ARG_DST_ITER, final_h_});
    call.arguments.push_back({DNNL_ARG_DST_ITER_C, final_c_});
    bind(call, DNNL_ARG_SRC_ITER, zeros_.data());
    bind(call, DNNL_ARG_SRC_ITER_C, zeros_.data());
    bind(call, DNNL_ARG_SRC_LAYER, args_.x);
    bind(call, DNNL_ARG_DST_LAYER, args_.y);
    bind(call, DNNL_ARG_BIAS, args_.weights[0].b);
    bind_reordered(call, DNNL_ARG_WEIGHTS_LAYER, args_.input, args_.weights[0].u);
    bind_reordered(call, DNNL_ARG_WEIGHTS_ITER, args_.hidden, args_.weights[0].w);
  }

  void prepare_backward(const RecurrentGrads& grads) {
    dnnl_rnn_desc_t layer;
    REEL_DNNL(dnnl_lstm_backward_desc_init, &layer, dnnl_backward, dnnl_unidirectional_left2right,
              &x_, &state_, &state_, &u_, &w_, &b_, &y_, &state_, &state_,  // the values
              &x_, &state_, &state_, &u_, &w_, &b_, &y_, &state_, &state_,  // their gradients
              0);
    backward_ = engine_.prepare(layer, forward_.plan);
    bind_forward_arrays(backward_);
    const auto [du, dw, db] = grads.weights[0];
    bind(backward_, DNNL_ARG_DIFF_SRC_LAYER, grads.x);
    bind(backward_, DNNL_ARG_DIFF_DST_LAYER, grads.y);
    bind(backward_, DNNL_ARG_DIFF_BIAS, db);
    bind(backward_, DNNL_ARG_DIFF_DST_ITER, zeros_.data());
    bind(backward_, DNNL_ARG_DIFF_DST_ITER_C, zeros_.data());
    backward_.arguments.push_back({DNNL_ARG_DIFF_SRC_ITER, engine_.memory(state_)});
    backward_.arguments.push_back({DNNL_ARG_DIFF_SRC_ITER_C, engine_.memory(state_)});
    fetches_ = {bind_reordered(backward_, DNNL_ARG_DIFF_WEIGHTS_LAYER, args_.input, du),
                bind_reordered(backward_, DNNL_ARG_DIFF_WEIGHTS_ITER, args_.hidden, dw)};
  }

  RecurrentArgs args_;
  dnnl_memory_desc_t x_, y_, u_, w_, b_, state_;
  std::vector<float> zeros_;
  Engine engine_;
  dnnl_memory_t workspace_, final_h_, final_c_;
  Call forward_, backward_;
  std::vector<Call> fetches_;
};

/// For one row of the table, on the thread that opened it.
class OneDnn final : public ForwardingBackend {
 public:
  explicit OneDnn(const Device& base) : ForwardingBackend(base) {
    onednn().find<void(int)>("omp_set_num_threads")(base.driver().threads);
  }

  /// Ends OpenMP's threads, which would otherwise spin while the next row is timed.
  ~OneDnn() override {
    constexpr int kHardPause = 2;
    pause_(kHardPause);
  }

  void gemm(const GemmArgs& args) override {
    const auto [m, n, k] = std::array{args.m, args.n, args.k};
    const auto [a, b] = std::array{args.a, args.b};
    if (m == 0 || n == 0 || k == 0) {  // it refuses the leading dimension of an empty matrix
      std::fill_n(as<float>(args.c), m * n, 0.0F);
      return;
    }
    REEL_DNNL(dnnl_sgemm, a.transposed ? 'T' : 'N', b.transposed ? 'T' : 'N', m, n, k, 1,
              as<float>(a.data), a.leading, as<float>(b.data), b.leading, 0, as<float>(args.c), n);
  }

  void recurrent_forward(const RecurrentArgs& args) override {
    if (!lstm_) lstm_.emplace(args);
    lstm_->forward();
  }

  void recurrent_backward(const RecurrentArgs& /*args*/, const RecurrentGrads& grads) override {
    lstm_->backward(grads);
  }

  void download(void* host, const void* device, Index bytes) override {
    if (lstm_) lstm_->fetch_gradients();
    ForwardingBackend::download(host, device, bytes);
  }

 private:
  int (*pause_)(int) = onednn().find<int(int)>("omp_pause_resource_all");
  std::optional<Lstm> lstm_;
};

}  // namespace

void add_onednn(std::vector<Variant>& all, const std::string& name, const Device& base) {
  if (!onednn().is_there()) return;
  all.push_back({name, plain_products(), device_with<OneDnn>(base)});
  all.back().prefixes.emplace_back("recurrent/lstm+dense/");
}

}  // namespace reel::kernels::cases

#else

void reel::kernels::cases::add_onednn(std::vector<Variant>& /*all*/, const std::string& /*name*/,
                                      const Device& /*base*/) {}

#endif
