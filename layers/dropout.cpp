#include <reel/layers/dropout.h>

namespace reel {

Dropout::Dropout(double rate) : rate_(rate) {
  const bool valid = rate >= 0 && rate < 1;
  if (!valid) throw Error("a dropout rate must be at least 0 and below 1, not {}", rate);
}

Var Dropout::operator()(Var x) const { return is_active(x.tape()) ? apply(x, nullptr) : x; }

Sequence Dropout::operator()(const Sequence& x) const {
  x.expect_width(x.width(), "Dropout");
  return is_active(x.data.tape()) ? x.with(apply(x.data, &x.layout)) : x;
}

// The mask is never stored: the backward pass draws it again from the same key.
Var Dropout::apply(Var x, const Layout* layout) const {
  Context& context = x.tape().context();
  const auto mask = [&context, key = context.next_draw(), rate = rate_,
                     rows = layout != nullptr ? std::optional(*layout)
                                              : std::nullopt](const Tensor& in) {
    const kernels::Packing packing = rows ? rows->packing() : kernels::Packing{};
    const Index width = in.rank() > 0 ? in.size(-1) : 1;
    Tensor out = Tensor::empty(context, in.shape());
    context.backend().dropout({key, rate, in.count() / std::max(width, Index{1}), width,
                               in.contiguous().reals(), out.reals(), packing.sequence,
                               packing.position});
    return out;
  };
  return x.tape().record("dropout", mask(x.value()), {x},
                         [=](const Tensor& grad) { x.add_grad(mask(grad)); });
}

}  // namespace reel
