#pragma once

#include <vector>

#include "host/indices.h"
#include "reference/recurrent.h"

namespace reel::kernels::reference {

/// An ordinary forward pass will do: each direction's rows of x U stand side by side as its x, and
/// its U picks out its own.
template <class T>
void ReferenceBackend<T>::unroll(const UnrollArgs& args) {
  check_places(args);
  RecurrentArgs layer = args.layer;
  const Index width = layer.width();
  layer.input = layer.directions * width;
  std::vector<T> x(layer.packing.rows * layer.input);
  std::vector<T> picks(layer.directions * layer.input * width);
  for (int d = 0; d < layer.directions; ++d) {
    for (Index row = 0; row < layer.packing.used_rows(); ++row) {
      if (args.place_of(row) == kNone) continue;
      std::copy_n(as<T>(args.xu[d]) + args.place_of(row) * width, width,
                  x.data() + row * layer.input + d * width);
    }
    T* u = picks.data() + d * layer.input * width;
    for (Index j = 0; j < width; ++j) u[(d * width + j) * width + j] = 1;
    layer.weights[d].u = as_real(u);
  }
  std::vector<T> saved(recurrent_saved_size(layer));
  layer.x = as_real(x.data());
  layer.mask = nullptr;
  layer.saved = as_real(saved.data());
  recurrent_forward(layer);
}

}  // namespace reel::kernels::reference
