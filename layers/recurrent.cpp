// What the two forms share: parameters, stacking and dropout.

#include <reel/layers/recurrent.h>

#include "initial.h"
#include "recurrent_layer.h"

namespace reel {

CarriedState::CarriedState(const State& state)
    : h(state.h.detach()), c(state.c.defined() ? state.c.detach() : Tensor()) {}

State CarriedState::on(Tape& tape) const {
  return {h.defined() ? tape.constant(h) : Var(), c.defined() ? tape.constant(c) : Var()};
}

Step RecurrentResult::step(Index t, Index pass) const {
  const Index passes = state.h.size(0);  // throws if the tape has ended
  const Index count = std::ssize(steps_) / passes;
  if (t < 0 || t >= count || pass < 0 || pass >= passes) {
    throw Error(
        "there is no step {} of pass {}: {} steps of {} passes were kept, as only Form::stepwise "
        "keeps any",
        t, pass, count, passes);
  }
  return steps_[pass * count + t];
}

Recurrent::Recurrent(Context& context, Cell cell, const RecurrentOptions& options)
    : cell_(cell),
      options_(options),
      input_dropout_(options.dropout),
      recurrent_dropout_(options.recurrent_dropout) {
  if (options.layers < 1)
    throw Error("a recurrent stack needs a layer or more, not {}", options.layers);
  if (options.bptt < 0) throw Error("bptt must be a number of steps or 0, not {}", options.bptt);
  const Index hidden = options.hidden;
  const Index width = gate_count(cell) * hidden;
  for (int i = 0; i < options.layers * directions(); ++i) {
    const Index input = i < directions() ? options.input : output_width();
    weights_.push_back({initial_weights(context, {input, width}, hidden),
                        initial_weights(context, {hidden, width}, hidden),
                        initial_weights(context, {width}, hidden)});
    // Start with the forget gate mostly open, so that early gradients reach far back.
    if (cell == Cell::lstm) weights_.back().b.value().slice(0, hidden, 2 * hidden).fill(1);
  }
}

RecurrentResult Recurrent::run(const Sequence& x, const State& initial) const {
  x.expect_width(options_.input, "the recurrent layer");
  const Shape state_shape{std::ssize(weights_), x.layout.batch(), options_.hidden};
  if (initial.h.defined()) expect_shape(initial.h.value(), state_shape, "the initial h");
  if (initial.c.defined()) expect_shape(initial.c.value(), state_shape, "the initial c");
  if (initial.c.defined() && !has_memory(cell_)) throw Error("only an LSTM takes an initial c");

  Tape& tape = x.data.tape();
  const Index both = directions();
  const Index steps_a_layer = options_.form == Form::stepwise ? both * x.layout.steps() : 0;
  const auto steps = tape.array<Step>(options_.layers * steps_a_layer);
  const auto final_h = tape.array<Var>(options_.layers);
  const auto final_c = tape.array<Var>(options_.layers);
  Sequence y = x;
  for (Index i = 0; i < options_.layers; ++i) {
    const auto weights = tape.array<Weights<Var>>(both);
    for (Index d = 0; d < both; ++d) {
      const auto& [u, w, b] = weights_[i * both + d];
      weights[d] = {tape.use(u), tape.use(w), tape.use(b)};
    }
    const auto own = [&](Var all) {
      return all.defined() ? slice(all, 0, i * both, (i + 1) * both) : all;
    };
    LayerInput layer{cell_, input_dropout_(y), weights, {own(initial.h), own(initial.c)},
                     {},    options_.bptt};
    if (recurrent_dropout_.is_active(tape)) {
      // Drawn as [batch, directions * hidden], so that a sequence's mask ignores the batch's size.
      const Var ones =
          tape.constant(Tensor::full(tape.context(), {x.layout.batch(), output_width()}, 1));
      const Tensor mask = recurrent_dropout_(ones).value();
      layer.mask =
          mask.reshape({x.layout.batch(), both, options_.hidden}).transpose(0, 1).contiguous();
    }
    const LayerOutput out =
        options_.form == Form::fused
            ? run_fused(layer)
            : run_stepwise(layer, steps.subspan(i * steps_a_layer, steps_a_layer));
    y = out.y;
    final_h[i] = out.final.h;
    final_c[i] = out.final.c;
  }
  return {y, {concat(final_h, 0), has_memory(cell_) ? concat(final_c, 0) : Var()}, steps};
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

}  // namespace reel
