#pragma once

// The loop through time and back again, one sequence at a time. shared/cells.h has what happens
// inside a step.

#include <algorithm>
#include <span>
#include <vector>

#include "reference/reference_backend.h"

namespace reel::kernels::reference {

#include "shared/cells.h"

/// z += x M, for x [rows] and M [rows, z.size()].
template <class T>
void add_product(const T* x, Index rows, const T* matrix, std::span<T> z) {
  const Index columns = std::ssize(z);
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) z[j] += x[i] * matrix[i * columns + j];
  }
}

/// The gradient of add_product: adds to M's gradient and returns x's.
template <class T>
std::vector<T> product_backward(const T* x, Index rows, const T* matrix, T* matrix_grad,
                                std::span<T> dz) {
  const Index columns = std::ssize(dz);
  std::vector<T> dx(rows);
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) {
      matrix_grad[i * columns + j] += x[i] * dz[j];
      dx[i] += matrix[i * columns + j] * dz[j];
    }
  }
  return dx;
}

/// One sequence, read in one direction.
template <class T, class CellType>
class Pass {
 public:
  Pass(const RecurrentArgs& args, Index seq, int direction)
      : args_(args), seq_(seq), direction_(direction), hidden_(args.hidden) {}

  void forward() const {
    const auto [u, w, b] = typed(args_.weights[direction_]);
    std::vector<T> h = read_state(args_.initial.h);
    std::vector<T> c = read_state(args_.initial.c);
    for (Index t = 0; t < args_.packing.lengths[seq_]; ++t) {
      const Index row = args_.packing.row(seq_, t, direction_);
      const Saved saved = saved_at(row);
      const T* x = as<T>(args_.x) + row * args_.input;
      apply_mask(h);
      std::ranges::copy(h, saved.previous_h);
      std::ranges::copy(c, saved.previous_c);

      // z = x_t U + h_{t-1} W + b
      std::vector<T> z(b, b + args_.z_width());
      add_product(x, args_.input, u, u_part(z));
      add_product(h.data(), hidden_, w, w_part(z));

      for (Index j = 0; j < hidden_; ++j) {
        auto gates = read_gates(z.data(), j);
        const State<T> state = CellType::forward(gates, c[j]);
        write_gates(saved.gates, j, gates);
        h[j] = as<T>(args_.y)[output_at(row) + j] = state.h;
        c[j] = saved.c[j] = state.c;
      }
    }
    write_state(args_.final.h, h);
    write_state(args_.final.c, c);
  }

  /// Backpropagation through time. dh and dc hold what all later steps say about this one's state.
  void backward(const RecurrentGrads& grads) const {
    const auto [u, w, b] = typed(args_.weights[direction_]);
    const auto [du, dw, db] = typed(grads.weights[direction_]);
    std::vector<T> dh = read_state(grads.final.h);
    std::vector<T> dc = read_state(grads.final.c);
    for (Index t = args_.packing.lengths[seq_] - 1; t >= 0; --t) {
      const Index row = args_.packing.row(seq_, t, direction_);
      const Saved saved = saved_at(row);
      const T* x = as<T>(args_.x) + row * args_.input;
      const T* dy = as<T>(grads.y) + output_at(row);

      // Through the cell. h_t was used twice, as output and as state, so two gradients add up.
      std::vector<T> dz(args_.z_width());
      for (Index j = 0; j < hidden_; ++j) {
        const State<T> grad{dh[j] + dy[j], dc[j]};
        auto gates = read_gates(saved.gates, j);
        dc[j] = CellType::backward(gates, saved.previous_c[j], saved.c[j], grad);
        write_gates(dz.data(), j, gates);
      }

      // Through z. Every step uses the same weights, so every step adds to their gradients.
      const std::vector<T> dx = product_backward(x, args_.input, u, du, u_part(dz));
      dh = product_backward(saved.previous_h, hidden_, w, dw, w_part(dz));
      for (Index j = 0; j < args_.z_width(); ++j) db[j] += dz[j];
      apply_mask(dh);
      for (Index i = 0; i < args_.input && grads.x != nullptr; ++i) {
        as<T>(grads.x)[row * args_.input + i] += dx[i];
      }

      // Truncation: nothing crosses from one window into the one before.
      if (grads.window > 0 && t > 0 && t % grads.window == 0) {
        std::ranges::fill(dh, 0);
        std::ranges::fill(dc, 0);
      }
    }
    write_state(grads.initial.h, dh);
    write_state(grads.initial.c, dc);
  }

 private:
  static constexpr Index kGates = z_blocks(CellType::kKind);

  /// What the forward pass keeps of one step for the backward pass.
  struct Saved {
    T* previous_h;  // [hidden]
    T* previous_c;  // [hidden]
    T* c;           // [hidden]
    T* gates;       // [gates, hidden]
  };

  static auto typed(const auto& weights) {
    return std::array{as<T>(weights.u), as<T>(weights.w), as<T>(weights.b)};
  }

  Saved saved_at(Index row) const {
    T* at = as<T>(args_.saved) + (row * args_.directions + direction_) * (3 + kGates) * hidden_;
    return {at, at + hidden_, at + 2 * hidden_, at + 3 * hidden_};
  }

  // The columns of z that each product adds to. For an RNN or an LSTM, both are all of z.
  std::span<T> u_part(std::vector<T>& z) const { return std::span(z).first(args_.width()); }
  std::span<T> w_part(std::vector<T>& z) const { return std::span(z).last(args_.width()); }

  Index output_at(Index row) const { return (row * args_.directions + direction_) * hidden_; }
  Index state_at() const { return (direction_ * args_.packing.batch + seq_) * hidden_; }

  std::array<T, kGates> read_gates(const T* from, Index unit) const {
    std::array<T, kGates> gates{};
    for (Index g = 0; g < kGates; ++g) gates[g] = from[g * hidden_ + unit];
    return gates;
  }

  void write_gates(T* to, Index unit, const std::array<T, kGates>& gates) const {
    for (Index g = 0; g < kGates; ++g) to[g * hidden_ + unit] = gates[g];
  }

  std::vector<T> read_state(const Real* from) const {
    if (from == nullptr) return std::vector<T>(hidden_);
    return {as<T>(from) + state_at(), as<T>(from) + state_at() + hidden_};
  }

  void write_state(Real* to, const std::vector<T>& state) const {
    if (to != nullptr) std::ranges::copy(state, as<T>(to) + state_at());
  }

  void apply_mask(std::vector<T>& h) const {
    if (args_.mask == nullptr) return;
    for (Index j = 0; j < hidden_; ++j) h[j] *= as<T>(args_.mask)[state_at() + j];
  }

  const RecurrentArgs& args_;
  Index seq_;
  int direction_;
  Index hidden_;
};

template <class T, class F>
void for_each_pass(const RecurrentArgs& args, const F& run) {
  with_cell(args.cell, [&]<class CellType>(CellType) {
    for (int direction = 0; direction < args.directions; ++direction) {
      for (Index seq = 0; seq < args.packing.batch; ++seq) {
        run(Pass<T, CellType>(args, seq, direction));
      }
    }
  });
}

template <class T>
Index ReferenceBackend<T>::recurrent_saved_size(const RecurrentArgs& args) const {
  return args.packing.rows * args.directions * (3 + z_blocks(args.cell)) * args.hidden;
}

template <class T>
void ReferenceBackend<T>::recurrent_forward(const RecurrentArgs& args) {
  std::fill_n(as<T>(args.y), args.packing.rows * args.directions * args.hidden, 0);
  for_each_pass<T>(args, [](const auto& pass) { pass.forward(); });
}

template <class T>
void ReferenceBackend<T>::recurrent_backward(const RecurrentArgs& args,
                                             const RecurrentGrads& grads) {
  if (grads.x != nullptr) std::fill_n(as<T>(grads.x), args.packing.rows * args.input, 0);
  for_each_pass<T>(args, [&](const auto& pass) { pass.backward(grads); });
}

}  // namespace reel::kernels::reference
