// A recurrent stack that only predicts: its weights are packed, and it keeps nothing for BPTT.

#include <reel/tensor/math.h>

#include "recurrent_layer.h"

namespace reel {
namespace {

kernels::Frozen frozen_form(const Parameter& weights) {
  if (!weights.frozen()) throw Error("the recurrent layer's parameters are not frozen");
  return *weights.frozen();
}

}  // namespace

std::array<Tensor, 2> Recurrent::times_u(const Tensor& x, int layer) const {
  std::array<Tensor, 2> xu;
  for (int d = 0; d < directions(); ++d) {
    const Parameter& u = weights_.at(layer * directions() + d).u;
    xu[d] = matmul(x, u.value(), frozen_form(u));
  }
  return xu;
}

RecurrentResult Recurrent::predict(Tape& tape, InputProducts products, const State& initial) const {
  if (tape.mode() != Mode::predict) throw Error("a frozen layer needs a tape in Mode::predict");
  Context& context = tape.context();
  const Layout& layout = products.layout;
  const State start = start_from(initial, layout.batch());
  const Tensor h = Tensor::empty(context, state_shape(layout.batch()));
  const Tensor c = has_own_c(cell_) ? Tensor::empty(context, h.shape()) : Tensor();
  if (products.places.defined()) expect_shape(products.places, {layout.rows()}, "the places");

  Tensor y;
  for (int i = 0; i < options_.layers; ++i) {
    if (i > 0) products = {layout, times_u(y, i)};
    y = Tensor::empty(context, {layout.rows(), output_width()});
    const auto own = [&](const Tensor& all) {
      if (!all.defined()) return static_cast<Real*>(nullptr);
      return all.slice(0, Index{i} * directions(), Index{i + 1} * directions())
          .contiguous()
          .reals();
    };
    const auto given = [&](Var all) { return all.defined() ? own(all.value()) : nullptr; };
    const bool placed = products.places.defined();
    kernels::UnrollArgs args{.layer = {.cell = cell_,
                                       .packing = layout.packing(),
                                       .hidden = options_.hidden,
                                       .directions = directions(),
                                       .initial = {given(start.h), given(start.c)},
                                       .y = y.reals(),
                                       .final = {own(h), own(c)}},
                             .xu_rows = placed ? products.xu[0].size(0) : layout.rows(),
                             .places = placed ? products.places.ints() : nullptr};
    for (int d = 0; d < directions(); ++d) {
      const auto& [u, w, b] = weights_[i * directions() + d];
      expect_shape(products.xu[d], {args.xu_rows, args.layer.width()}, "x U");
      args.xu[d] = products.xu[d].reals();
      args.layer.weights[d] = {nullptr, w.value().reals(), b.value().reals()};
      args.frozen_w[d] = frozen_form(w);
    }
    context.backend().unroll(args);
  }
  return {{tape.constant(y), layout}, {tape.constant(h), c.defined() ? tape.constant(c) : Var()}};
}

}  // namespace reel
