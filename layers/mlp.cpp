#include <reel/layers/mlp.h>

namespace reel {

Mlp::Mlp(Context& context, const MlpOptions& options)
    : activation_(options.activation), dropout_(options.dropout) {
  Index width = options.input;
  for (const Index next : options.hidden)
    layers_.emplace_back(context, std::exchange(width, next), next);
  layers_.emplace_back(context, width, options.output);
}

Var Mlp::operator()(Var x) const {
  for (std::size_t i = 0; i + 1 < layers_.size(); ++i) x = dropout_(activation_(layers_[i](x)));
  return layers_.back()(x);
}

Sequence Mlp::operator()(const Sequence& x) const {
  Sequence h = x;
  for (std::size_t i = 0; i + 1 < layers_.size(); ++i)
    h = dropout_(h.with(activation_(layers_[i](h.data))));
  return layers_.back()(h);
}

Parameters Mlp::parameters() const {
  Parameters all;
  for (std::size_t i = 0; i < layers_.size(); ++i)
    append(all, std::to_string(i), layers_[i].parameters());
  return all;
}

}  // namespace reel
