// A recurrent layer as one op. The backend runs the loop through time, and the loop back.

#include "recurrent_layer.h"

namespace reel {
namespace {

// Copies made here are in the arena, so the pointers last as long as the tape.
const Real* value_of(Var x) { return x.defined() ? x.value().contiguous().reals() : nullptr; }

const Real* grad_of(Var x) {
  return x.defined() && x.has_grad() ? x.grad().contiguous().reals() : nullptr;
}

/// Where the kernel may write the gradient of an input, if it has one.
Tensor room_for_grad(Var x) {
  return x.defined() && x.needs_grad() ? Tensor::empty(x.tape().context(), x.shape()) : Tensor();
}

Real* address_of(const Tensor& tensor) { return tensor.defined() ? tensor.reals() : nullptr; }

void backward(const LayerInput& layer, const RecurrentResult& out,
              const kernels::RecurrentArgs& args) {
  const std::array inputs = {layer.x.data, layer.initial.h, layer.initial.c};
  const std::array rooms = {room_for_grad(inputs[0]), room_for_grad(inputs[1]),
                            room_for_grad(inputs[2])};
  kernels::RecurrentGrads grads{.window = layer.bptt,
                                .y = out.output.data.grad().contiguous().reals(),
                                .final = {grad_of(out.state.h), grad_of(out.state.c)},
                                .x = address_of(rooms[0]),
                                .initial = {address_of(rooms[1]), address_of(rooms[2])}};
  for (int d = 0; d < args.directions; ++d) {
    const auto& [u, w, b] = layer.weights[d];
    grads.weights[d] = {u.grad_buffer().reals(), w.grad_buffer().reals(), b.grad_buffer().reals()};
  }
  out.output.data.tape().context().backend().recurrent_backward(args, grads);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (rooms[i].defined()) inputs[i].add_grad(rooms[i]);
  }
}

}  // namespace

RecurrentResult run_fused(const LayerInput& layer) {
  Tape& tape = layer.x.data.tape();
  Context& context = tape.context();
  const auto directions = static_cast<int>(layer.weights.size());
  const Tensor y = Tensor::empty(context, {layer.x.layout.rows(), directions * layer.hidden()});
  const Tensor h = Tensor::empty(context, layer.state_shape());
  const Tensor c = has_memory(layer.cell) ? Tensor::empty(context, layer.state_shape()) : Tensor();

  kernels::RecurrentArgs args{.cell = layer.cell,
                              .packing = layer.x.layout.packing(),
                              .input = layer.x.width(),
                              .hidden = layer.hidden(),
                              .directions = directions,
                              .x = value_of(layer.x.data),
                              .initial = {value_of(layer.initial.h), value_of(layer.initial.c)},
                              .mask = address_of(layer.mask),
                              .y = y.reals(),
                              .final = {h.reals(), address_of(c)}};
  std::array<Var, 9> inputs = {layer.x.data, layer.initial.h, layer.initial.c};
  for (int d = 0; d < directions; ++d) {
    const auto& [u, w, b] = layer.weights[d];
    args.weights[d] = {value_of(u), value_of(w), value_of(b)};
    std::ranges::copy(std::array{u, w, b}, inputs.begin() + 3 + Index{3} * d);
  }
  args.saved = Tensor::empty(context, {context.backend().recurrent_saved_size(args)}).reals();

  const RecurrentResult out{layer.x.with(tape.result("recurrent", y, inputs)),
                            {tape.result("recurrent h", h, inputs),
                             c.defined() ? tape.result("recurrent c", c, inputs) : Var()}};
  context.backend().recurrent_forward(args);
  if (!out.output.data.needs_grad()) return out;
  tape.on_backward([=] {
    const bool reached = out.output.data.has_grad() || out.state.h.has_grad() ||
                         (c.defined() && out.state.c.has_grad());
    if (reached) backward(layer, out, args);
  });
  return out;
}

}  // namespace reel
