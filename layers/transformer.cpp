#include <reel/layers/transformer.h>

namespace reel {

LayerNorm::LayerNorm(Context& context, Index width, double epsilon)
    : gain_(Tensor::full(context, {width}, 1)),
      bias_(Tensor::zeros(context, {width})),
      epsilon_(epsilon) {}

Var LayerNorm::operator()(Var x, Var residual) const {
  Tape& tape = x.tape();
  Context& context = tape.context();
  const Var gain = tape.use(gain_);
  const Var bias = tape.use(bias_);
  const Index width = gain.size(0);
  if (x.shape().rank() == 0 || x.size(-1) != width) {
    throw Error("LayerNorm takes vectors of {}, but was given {}", width, x.shape().text());
  }
  if (residual.defined()) expect_shape(residual.value(), x.shape(), "LayerNorm: the residual");
  const Tensor y = Tensor::empty(context, x.shape());
  const Index rows = y.count() / width;
  const bool learns = tape.mode() != Mode::predict;
  const Tensor normal = learns ? Tensor::empty(context, {rows, width}) : Tensor();
  const kernels::NormalizeArgs args{
      .rows = rows,
      .width = width,
      .x = x.value().contiguous().reals(),
      .residual = residual.defined() ? residual.value().contiguous().reals() : nullptr,
      .gain = gain.value().reals(),
      .bias = bias.value().reals(),
      .epsilon = epsilon_,
      .y = y.reals(),
      .normal = learns ? normal.reals() : nullptr,
      .scales = learns ? Tensor::empty(context, {rows}).reals() : nullptr};
  context.backend().normalize_forward(args);
  return tape.record("layer_norm", y, {x, residual, gain, bias}, [=, &context](const Tensor& grad) {
    const Tensor dy = as_rows(grad.contiguous());
    const Tensor dx = Tensor::empty(context, x.shape());
    context.backend().normalize_backward(args, {dy.reals(), dx.reals()});
    x.add_grad(dx);
    if (residual.defined()) residual.add_grad(dx);
    gain.add_grad(dy * normal);
    bias.add_grad(dy);
  });
}

Sequence attention(const Sequence& x, Index heads) {
  constexpr Index kMost = kernels::AttentionArgs::kMostWidth;
  x.expect_width(x.width(), "attention");
  if (heads < 1 || x.width() % (3 * heads) != 0 || x.width() > 3 * heads * kMost) {
    throw Error(
        "attention cannot cut {} numbers into a query, a key and a value of up to {} for each of "
        "{} heads",
        x.width(), kMost, heads);
  }
  Context& context = x.data.tape().context();
  const Tensor y = Tensor::empty(context, {x.layout.rows(), x.width() / 3});
  const kernels::AttentionArgs args{x.layout.packing(), heads, x.width() / (3 * heads),
                                    x.data.value().contiguous().reals(), y.reals()};
  context.backend().attention_forward(args);
  return x.with(x.data.tape().record("attention", y, {x.data}, [=, &context](const Tensor& grad) {
    const Tensor dx = Tensor::empty(context, x.data.shape());
    context.backend().attention_backward(args, {grad.contiguous().reals(), dx.reals()});
    x.data.add_grad(dx);
  }));
}

Transformer::Transformer(Context& context, const TransformerOptions& options)
    : options_(options),
      tokens_(context, options.tokens, options.width),
      positions_(context, options.positions, options.width),
      norm_(context, options.width, options.epsilon),
      dropout_(options.dropout) {
  const Index width = options.width;
  for (int i = 0; i < options.layers; ++i) {
    blocks_.push_back({{context, width, 3 * width},
                       {context, width, width},
                       {context, width, options.epsilon},
                       {context, width, options.inner},
                       {context, options.inner, width},
                       {context, width, options.epsilon}});
  }
}

Sequence Transformer::operator()(Tape& tape, const Ragged& ids, const Tensor& positions) const {
  return run(embed(tape, ids, positions), 0, options_.layers);
}

Sequence Transformer::embed(Tape& tape, const Ragged& ids, const Tensor& positions) const {
  const Sequence x = tokens_(tape, ids);
  return dropout_(x.with(norm_(x.data, positions_(tape, positions))));
}

Sequence Transformer::run(Sequence x, int first, int end) const {
  for (int i = first; i < end; ++i) {
    const Block& block = blocks_.at(i);
    const Sequence heard = block.attention_out(attention(block.attention_in(x), options_.heads));
    x.data = block.attention_norm(dropout_(heard).data, x.data);
    const Sequence thought = x.with(block.narrow(gelu(block.widen(x.data))));
    x.data = block.norm(dropout_(thought).data, x.data);
  }
  return x;
}

Parameters Transformer::parameters() const {
  Parameters all;
  append(all, "tokens", tokens_.parameters());
  append(all, "positions", positions_.parameters());
  append(all, "norm", norm_.parameters());
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    const auto add = [&](const char* name, const auto& layer) {
      append(all, fmt::format("{}.{}", i, name), layer.parameters());
    };
    add("attention_in", blocks_[i].attention_in);
    add("attention_out", blocks_[i].attention_out);
    add("attention_norm", blocks_[i].attention_norm);
    add("widen", blocks_[i].widen);
    add("narrow", blocks_[i].narrow);
    add("norm", blocks_[i].norm);
  }
  return all;
}

}  // namespace reel
