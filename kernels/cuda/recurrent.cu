// A recurrent layer: the products that do not depend on the step before, around one of two loops
// through time. persistent.cu keeps W on the chip, and stepped.cu takes a W that is too large.

#include "cuda/cuda_backend.h"
#include "cuda/recurrent_unit.h"

namespace reel::kernels::gpu {

Index CudaBackend::recurrent_saved_size(const RecurrentArgs& args) const {
  return args.directions * Saved::size(args);
}

void CudaBackend::recurrent_forward(const RecurrentArgs& args) {
  std::array<Product, 2> xu{};
  for (int d = 0; d < args.directions; ++d) {
    xu[d] = {args.packing.rows,
             args.width(),
             args.input,
             {args.x, args.input},
             {args.weights[d].u, args.width()},
             Saved(args, d).gates,
             args.z_width()};
  }
  multiply(xu);
  if (!forward_on_chip(args)) forward_by_steps(args);
}

void CudaBackend::unroll(const UnrollArgs& args) {
  RecurrentArgs layer = args.layer;
  const Index rows = layer.packing.rows;
  const Index width = layer.width();
  const Arena::Frame frame(scratch_);
  layer.mask = nullptr;
  layer.saved = as_real(scratch_.take<float>(recurrent_saved_size(layer)));
  Real* gathered = as_real(scratch_.take<float>(args.places != nullptr ? rows * width : 0));
  for (int d = 0; d < layer.directions; ++d) {
    if (args.places != nullptr)
      gather({{rows, args.xu_rows, width, rows, args.places}, args.xu[d], gathered});
    const Operand xu{args.places != nullptr ? gathered : args.xu[d], {width, 1}};
    copy({{2, {rows, width}, Saved(layer, d).gates, {layer.z_width(), 1}, xu},
          DType::f32,
          DType::f32});
  }
  if (!forward_on_chip(layer)) forward_by_steps(layer);
}

void CudaBackend::recurrent_backward(const RecurrentArgs& args, const RecurrentGrads& grads) {
  if (!backward_on_chip(args, grads)) backward_by_steps(args, grads);

  // Every step used the same weights, so each of their gradients is one product over all rows.
  const Index rows = args.packing.rows;
  if (rows == 0) return;
  const Index width = args.width();
  const int* used_rows = args.packing.offsets + args.packing.steps;
  const auto dz = [&](int d, Index column = 0) {
    return Matrix{as_real(Saved(args, d).gates + column), args.z_width()};
  };
  std::array<Product, kMostProducts> products{};
  if (grads.x != nullptr) {  // first, as its tiles take longest
    products[0] = {
        rows,      args.input, width, dz(0), {args.weights[0].u, width, true}, as<float>(grads.x),
        args.input};
    if (args.directions == 2) {
      products[0].next_a = dz(1).data;
      products[0].next_b = args.weights[1].u;
    }
  }
  for (int d = 0; d < args.directions; ++d) {
    const auto& [du, dw, db] = grads.weights[d];
    const Matrix h{as_real(Saved(args, d).previous_h), args.hidden, true};
    Product* own = &products[1 + 3 * d];
    own[0] = {args.input, width,         rows,  {args.x, args.input, true},
              dz(d),      as<float>(du), width, true};
    own[0].live_depth = used_rows;
    own[1] = {args.hidden, width, rows, h, dz(d, args.w_start()), as<float>(dw), width, true};
    own[2] = {1,     args.z_width(), rows,           {nullptr, 1, true},
              dz(d), as<float>(db),  args.z_width(), true};
  }
  multiply(products);
}

}  // namespace reel::kernels::gpu
