// An LSTM's steps forward, from zeros, over sequences of one length. Each step finds
// z = x_t U + h_{t-1} W + b, which is [batch, 4 hidden], and from its gates the new c and h.

#include <reel/kernels/cell.h>

#include <array>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "cases/ladders/ladders.h"
#include "cpu/blas.h"
#include "shared/cast.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cases/ladders/lstm.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd.h"

HWY_BEFORE_NAMESPACE();
namespace reel::kernels::HWY_NAMESPACE {
namespace {

#include "shared/cells.h"

/// What every rung works on.
struct DenseLstm {
  explicit DenseLstm(const RecurrentArgs& args)
      : steps(args.packing.steps),
        batch(args.packing.batch),
        input(args.input),
        hidden(args.hidden),
        width(args.width()),
        x(as<float>(args.x)),
        u(as<float>(args.weights[0].u)),
        w(as<float>(args.weights[0].w)),
        b(as<float>(args.weights[0].b)),
        y(as<float>(args.y)),
        c(batch * hidden) {}

  float* h(Index t) const { return y + t * batch * hidden; }

  /// z = x U + b, for `count` steps from step t on.
  void multiply_inputs(Index t, Index count, float* z) const {
    blas_multiply({count * batch,
                   width,
                   input,
                   {x + t * batch * input, input},
                   {u, width},
                   z,
                   width,
                   {b, 0}});
  }

  /// z += h_{t-1} W
  void add_state_product(Index t, float* z) const {
    if (t == 0) return;
    blas_multiply(
        Product{batch, width, hidden, {h(t - 1), hidden}, {w, width}, z, width}.accumulating());
  }

  /// One unit at a time, with the C library's exp and tanh.
  void scalar_gates(Index t, const float* z) {
    const auto logistic = [](float value) { return 1 / (1 + std::exp(-value)); };
    for (Index unit = 0; unit < batch * hidden; ++unit) {
      const float* gates = z + unit / hidden * width + unit % hidden;
      c[unit] =
          logistic(gates[hidden]) * c[unit] + logistic(gates[0]) * std::tanh(gates[2 * hidden]);
      h(t)[unit] = logistic(gates[3 * hidden]) * std::tanh(c[unit]);
    }
  }

  /// A vector of units at a time, from z to h without leaving the registers.
  void vector_gates(Index t, const float* z) {
    for (Index seq = 0; seq < batch; ++seq, z += width) {
      for_each_vector(hidden, [&](auto lanes) {
        std::array gates = {lanes.load(z), lanes.load(z + hidden), lanes.load(z + 2 * hidden),
                            lanes.load(z + 3 * hidden)};
        const auto state = LstmCell::forward(gates, lanes.load(&c[seq * hidden]));
        lanes.store(state.c, &c[seq * hidden]);
        lanes.store(state.h, h(t) + seq * hidden);
      });
    }
  }

  Index steps, batch, input, hidden, width;
  const float *x, *u, *w, *b;
  float* y;              // [steps, batch, hidden]
  std::vector<float> c;  // [batch, hidden]
};

/// The equations as loops, with a dot product for each element of z.
void naive_lstm(const RecurrentArgs& args) {
  DenseLstm lstm(args);
  const auto& [steps, batch, input, hidden, width, x, u, w, b, y, c] = lstm;
  std::vector<float> z(batch * width);
  for (Index t = 0; t < steps; ++t) {
    for (Index seq = 0; seq < batch; ++seq) {
      const Index row = t * batch + seq;
      for (Index j = 0; j < width; ++j) {
        float sum = b[j];
        for (Index i = 0; i < input; ++i) sum += x[row * input + i] * u[i * width + j];
        for (Index i = 0; t > 0 && i < hidden; ++i)
          sum += y[(row - batch) * hidden + i] * w[i * width + j];
        z[seq * width + j] = sum;
      }
    }
    lstm.scalar_gates(t, z.data());
  }
}

/// Two calls of BLAS a step. The gates now take most of the time.
void blas_lstm(const RecurrentArgs& args) {
  DenseLstm lstm(args);
  std::vector<float> z(lstm.batch * lstm.width);
  for (Index t = 0; t < lstm.steps; ++t) {
    lstm.multiply_inputs(t, 1, z.data());
    lstm.add_state_product(t, z.data());
    lstm.scalar_gates(t, z.data());
  }
}

/// One product for the inputs of all steps, and one pass of vectors for the gates. BLAS still packs
/// W anew at every step, which reel's own kernel does once.
void fused_lstm(const RecurrentArgs& args) {
  DenseLstm lstm(args);
  float* z = as<float>(args.saved);  // [steps, batch, width]: the room for the gates
  lstm.multiply_inputs(0, lstm.steps, z);
  for (Index t = 0; t < lstm.steps; ++t, z += lstm.batch * lstm.width) {
    lstm.add_state_product(t, z);
    lstm.vector_gates(t, z);
  }
}

}  // namespace
}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "cases/simd_target.h"

namespace reel::kernels {

HWY_EXPORT(naive_lstm);
HWY_EXPORT(blas_lstm);
HWY_EXPORT(fused_lstm);

cases::Ladder cases::lstm_ladder(const Device& cpu, const std::string& simd) {
  const std::string covered = "recurrent/lstm+dense-forward/";
  const auto with = [&](const auto& table) { return device_with(cpu, for_target(table, simd)); };
  return {{covered + "20x1-128x128", covered + "20x32-128x128"},
          {{"naive", {covered}, with(HWY_DISPATCH_TABLE(naive_lstm))},
           {"blas", {covered}, with(HWY_DISPATCH_TABLE(blas_lstm))},
           {"fused", {covered}, with(HWY_DISPATCH_TABLE(fused_lstm))},
           {"packed", {covered}, cpu}}};
}

}  // namespace reel::kernels
#endif
