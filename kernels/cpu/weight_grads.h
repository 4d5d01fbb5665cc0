// The gradients of a recurrent layer's weights; simd.h explains the guard.
#if defined(REEL_CPU_WEIGHT_GRADS_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REEL_CPU_WEIGHT_GRADS_H
#undef REEL_CPU_WEIGHT_GRADS_H
#else
#define REEL_CPU_WEIGHT_GRADS_H
#endif

#include <array>

#include "cpu/gemm.h"
#include "cpu/saved_rows.h"
#include "cpu/slices.h"

HWY_BEFORE_NAMESPACE();
namespace reel::kernels::HWY_NAMESPACE {

/// Every step used the same weights, so each of their gradients is one product over the rows:
/// dU += x' dz and dW += h' dz. Without a given h, the first `without_h` rows add nothing to dW.
inline std::array<Product, 2> weight_products(const RecurrentArgs& args, int direction, Range rows,
                                              Index without_h, float* du, float* dw) {
  const Saved saved(args, direction);
  const auto add = [&](float* sum, const float* inputs, Index count, Index first, Index column) {
    const View left = View{inputs, count}.from(first, 0).transposed();
    return Product{count, args.width(), rows.end - first, left, saved.z().from(first, column),
                   sum,   args.width()}
        .accumulating();
  };
  const Index first_h = rows.begin + (args.initial.h == nullptr ? without_h : 0);
  return {add(du, saved.x, args.input, rows.begin, 0),
          add(dw, saved.previous_h, args.hidden, first_h, args.w_start())};
}

/// The gradients of the weights, as the slices find them. A direction's first slice adds to the
/// real ones, and each other has arrays of its own that are added at the end. If those would
/// outweigh the slices' rows, the team instead shares out one product over all the rows.
class WeightGrads {
 public:
  WeightGrads(Team& team, const RecurrentArgs& args, const RecurrentGrads& grads)
      : team_(team),
        args_(args),
        grads_(grads),
        slicing_(team, args),
        each_way_(slicing_.count() / args.directions),
        by_slices_(slicing_.count() >= team.parts_for(args.packing.used_rows() * size() / 16) &&
                   (each_way_ - 1) * (args.input + args.hidden) <= args.packing.used_rows() / 2),
        db_(team.scratch().take<float>(slicing_.count() * db_size())),
        spare_(team.scratch().take<float>(by_slices_ ? args.directions * (each_way_ - 1) * size()
                                                     : 0)) {}

  float* db(Index slice) const { return db_ + slice * db_size(); }

  /// On the slice's own thread, once it has found its dz. `panels` holds kBlockFloats.
  void add(Index slice, float* panels) const {
    if (!by_slices_) return;
    const int direction = slicing_.direction(slice);
    const SliceRows rows(args_.packing, direction, slicing_.ranks(slice));
    const bool is_first = slice % each_way_ == 0;
    float* du = is_first ? as<float>(grads_.weights[direction].u) : spare(slice);
    float* dw =
        is_first ? as<float>(grads_.weights[direction].w) : du + args_.input * args_.width();
    const Range own{rows.first(), rows.first() + rows.count()};
    for (Product product : weight_products(args_, direction, own, rows.active(0), du, dw)) {
      if (!is_first) product.addend = {};
      multiply_alone(product, panels);
    }
  }

  void finish() const {
    for (Index slice = 0; slice < slicing_.count(); ++slice) {
      add_scaled(as<float>(grads_.weights[slicing_.direction(slice)].b), 1, db(slice),
                 args_.z_width());
    }
    by_slices_ ? add_spares() : multiply_together();
  }

 private:
  void add_spares() const {
    const Index width = args_.width();
    for (int d = 0; d < args_.directions && each_way_ > 1; ++d) {
      team_.for_each(args_.input + args_.hidden, each_way_ * width / 2, [&](Index row) {
        float* sum = row < args_.input
                         ? as<float>(grads_.weights[d].u) + row * width
                         : as<float>(grads_.weights[d].w) + (row - args_.input) * width;
        for (Index i = 1; i < each_way_; ++i)
          add_scaled(sum, 1, spare(d * each_way_ + i) + row * width, width);
      });
    }
  }

  void multiply_together() const {
    const Index without_h = SliceRows(args_.packing, 0, slicing_.ranks(0)).active(0);
    for (int d = 0; d < args_.directions; ++d) {
      const auto& [du, dw, db] = grads_.weights[d];
      for (const Product& product : weight_products(args_, d, {0, args_.packing.used_rows()},
                                                    without_h, as<float>(du), as<float>(dw))) {
        multiply(team_, product);
      }
    }
  }

  Index size() const { return round_up((args_.input + args_.hidden) * args_.width(), 16); }
  Index db_size() const { return round_up(args_.z_width(), 16); }
  float* spare(Index slice) const {
    return spare_ + (slice - slicing_.direction(slice) - 1) * size();
  }

  Team& team_;
  const RecurrentArgs& args_;
  const RecurrentGrads& grads_;
  Slicing slicing_;
  Index each_way_;
  bool by_slices_;
  float* db_;     // [slices, z_width]
  float* spare_;  // [slices but each direction's first, input + hidden, width]
};

}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
