// What the two forms share: parameters, stacking and dropout.

#include <reel/layers/recurrent.h>

#include <cmath>

#include "initial.h"
#include "recurrent_layer.h"

namespace reel {

namespace {

/// `bias` is an LSTM's, as [4, hidden]. A forget gate f lets the cell fade over 1 / (1 - f) steps.
void set_gates(const Tensor& bias, Index span) {
  if (span == 0) return bias.select(0, 1).fill(1);
  const double forget = std::log(static_cast<double>(span - 1));
  bias.select(0, 0).fill(-forget);
  bias.select(0, 1).fill(forget);
}

}  // namespace

Recurrent::Recurrent(Context& context, Cell cell, const RecurrentOptions& options)
    : cell_(cell),
      options_(options),
      input_dropout_(options.dropout),
      recurrent_dropout_(options.recurrent_dropout) {
  if (options.layers < 1)
    throw Error("a recurrent stack needs a layer or more, not {}", options.layers);
  if (options.bptt < 0) throw Error("bptt must be a number of steps or 0, not {}", options.bptt);
  if (options.memory_span != 0 && (options.memory_span < 2 || cell != Cell::lstm)) {
    throw Error("only an LSTM takes a memory_span, which must be 2 or more");
  }
  const Index hidden = options.hidden;
  const Index width = u_width();
  for (int i = 0; i < options.layers * directions(); ++i) {
    const Index input = i < directions() ? options.input : output_width();
    weights_.push_back({initial_weights(context, {input, width}, hidden),
                        initial_weights(context, {hidden, width}, hidden),
                        initial_weights(context, {z_blocks(cell) * hidden}, hidden)});
    if (cell == Cell::lstm)
      set_gates(weights_.back().b.value().reshape({4, hidden}), options.memory_span);
  }
}

State Recurrent::start_from(const State& initial, Index batch) const {
  if (initial.h.defined()) expect_shape(initial.h.value(), state_shape(batch), "the initial h");
  if (initial.c.defined()) expect_shape(initial.c.value(), state_shape(batch), "the initial c");
  if (initial.c.defined() && !has_own_c(cell_)) throw Error("only an LSTM takes an initial c");
  return {initial.h, shape_of(cell_).memory == kernels::Memory::output ? initial.h : initial.c};
}

RecurrentResult Recurrent::run(const Sequence& x, const State& initial) const {
  x.expect_width(options_.input, "the recurrent layer");
  Tape& tape = x.data.tape();
  if (tape.mode() == Mode::predict && options_.form == Form::fused && weights_.front().w.frozen()) {
    return predict(tape, {x.layout, times_u(x.data.value())}, initial);
  }

  const State start = start_from(initial, x.layout.batch());
  const bool stepwise = options_.form == Form::stepwise || tape.mode() == Mode::trace;
  const Index both = directions();
  const auto final_h = tape.array<Var>(options_.layers);
  const auto final_c = tape.array<Var>(options_.layers);
  Sequence y = x;
  for (int i = 0; i < options_.layers; ++i) {
    const auto weights = tape.array<Weights<Var>>(both);
    for (Index d = 0; d < both; ++d) {
      const auto& [u, w, b] = weights_[i * both + d];
      weights[d] = {tape.use(u), tape.use(w), tape.use(b)};
    }
    const auto own = [&](Var all) {
      return all.defined() ? slice(all, 0, i * both, (i + 1) * both) : all;
    };
    const LayerInput layer{.cell = cell_,
                           .number = i,
                           .x = input_dropout_(y),
                           .weights = weights,
                           .initial = {own(start.h), own(start.c)},
                           .mask = draw_mask(tape, x.layout.batch()),
                           .bptt = options_.bptt};
    const RecurrentResult out = stepwise ? run_stepwise(layer) : run_fused(layer);
    y = out.output;
    final_h[i] = out.state.h;
    final_c[i] = out.state.c;
  }
  return {y, {concat(final_h, 0), has_own_c(cell_) ? concat(final_c, 0) : Var()}};
}

// Drawn as [batch, directions * hidden], so that a sequence's mask ignores the batch's size.
Tensor Recurrent::draw_mask(Tape& tape, Index batch) const {
  if (!recurrent_dropout_.is_active(tape)) return {};
  const Var ones = tape.constant(Tensor::full(tape.context(), {batch, output_width()}, 1));
  const Tensor mask = recurrent_dropout_(ones).value();
  return mask.reshape({batch, directions(), options_.hidden}).transpose(0, 1).contiguous();
}

Recurrent Recurrent::in_form(Form form) const {
  Recurrent twin = *this;
  twin.options_.form = form;
  return twin;
}

Parameters Recurrent::parameters() const {
  Parameters all;
  for (int i = 0; i < std::ssize(weights_); ++i) {
    const auto& [u, w, b] = weights_[i];
    append(all,
           fmt::format("{}.{}", i / directions(), i % directions() == 0 ? "forward" : "backward"),
           {{"u", u}, {"w", w}, {"b", b}});
  }
  return all;
}

CarriedState::CarriedState(Context& context, const Recurrent& layer, Index batch)
    : h_(Tensor::lasting(context, layer.state_shape(batch))),
      c_(has_own_c(layer.cell()) ? Tensor::lasting(context, h_.shape()) : Tensor()) {
  clear();
}

// Copies, since the backward pass may read them after `keep` has run.
State CarriedState::on(Tape& tape) const {
  return {tape.constant(h_.clone()), c_.defined() ? tape.constant(c_.clone()) : Var()};
}

void CarriedState::keep(const State& state) {
  expect_shape(state.h.value(), h_.shape(), "the state to carry");
  h_.assign(state.h.value());
  if (c_.defined()) c_.assign(state.c.value());
}

void CarriedState::clear() {
  h_.fill(0);
  if (c_.defined()) c_.fill(0);
}

std::vector<Tensor> CarriedState::tensors() const {
  return c_.defined() ? std::vector{h_, c_} : std::vector{h_};
}

}  // namespace reel
