// The loop through time for prediction. With nothing to keep for a backward pass, a slice works in
// a few rows that stay in L1, and all that it streams is W.

#include <reel/kernels/error.h>

#include <algorithm>
#include <array>

#include "host/indices.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/unroll.cpp"
#include <hwy/foreach_target.h>

#include "cpu/cpu_backend.h"
#include "cpu/gemm.h"
#include "cpu/slices.h"

HWY_BEFORE_NAMESPACE();
namespace reel::kernels::HWY_NAMESPACE {
namespace {

#include "shared/cells.h"

/// One thread's sequences, in one direction.
template <class CellType>
class Slice {
 public:
  /// `scratch` holds room(...) floats.
  Slice(const UnrollArgs& args, int direction, Range ranks, float* scratch)
      : args_(args),
        layer_(args.layer),
        packing_(layer_.packing),
        direction_(direction),
        hidden_(layer_.hidden),
        width_(layer_.width()),
        ranks_(ranks),
        zeros_(scratch),
        hw_(zeros_ + width_),
        h_(hw_ + ranks.size() * width_),
        c_(h_ + ranks.size() * hidden_) {}

  static Index room(const RecurrentArgs& layer, Index sequences) {
    return layer.width() + sequences * (layer.width() + 2 * layer.hidden);
  }

  void run() const {
    std::fill_n(zeros_, width_, 0.0F);
    read_state(layer_.initial.h, h_);
    read_state(layer_.initial.c, c_);
    const View w{as<float>(layer_.weights[direction_].w), width_};
    for (Index t = 0; t < packing_.steps; ++t) {
      const Index count = active_among(packing_, ranks_, t);
      if (count == 0) break;
      // A lone sequence's row of x U is far away, and can be fetched while h W is found.
      if (count == 1) prefetch_row(xu_at(row_of(0, t)), width_);
      const bool has_h = t > 0 || layer_.initial.h != nullptr;
      if (has_h) {
        multiply_here(
            {count, width_, hidden_, {h_, hidden_}, w, hw_, width_, {}, args_.frozen_w[direction_]},
            t % 2 == 1);
      }
      for (Index i = 0; i < count; ++i) step(i, row_of(i, t), has_h ? hw_ + i * width_ : zeros_);
    }
    write_state(h_, layer_.final.h);
    write_state(c_, layer_.final.c);
  }

 private:
  static constexpr Index kBlocks = shape_of(CellType::kKind).blocks;
  static constexpr Index kGates = z_blocks(CellType::kKind);

  void step(Index i, Index row, const float* hw) const {
    const Index hidden = hidden_;
    const float* bias = as<float>(layer_.weights[direction_].b);
    const float* xu = xu_at(row);
    float* h = h_ + i * hidden;
    float* c = c_ + i * hidden;
    float* y = as<float>(layer_.y) + (row * layer_.directions + direction_) * hidden;
    for_each_vector(hidden, [=]<class L>(L lanes) {
      std::array<typename L::V, kGates> z;
      HWY_UNROLL(4) for (Index g = 0; g < kGates; ++g) {
        z[g] = lanes.load(bias + g * hidden);
        if (g < kBlocks) z[g] = z[g] + lanes.load(xu + g * hidden);
        if (const Index own = g - (kGates - kBlocks); own >= 0)
          z[g] = z[g] + lanes.load(hw + own * hidden);
      }
      const auto state = CellType::forward(z, lanes.load(c));
      lanes.store(state.h, h);
      lanes.store(state.h, y);
      lanes.store(state.c, c);
    });
  }

  Index sequence(Index i) const { return packing_.order[ranks_.begin + i]; }
  Index row_of(Index i, Index t) const { return packing_.row(sequence(i), t, direction_); }
  Index state_at(Index i) const { return (direction_ * packing_.batch + sequence(i)) * hidden_; }

  const float* xu_at(Index row) const {
    const Index place = args_.place_of(row);
    return place == kNone ? zeros_ : as<float>(args_.xu[direction_]) + place * width_;
  }

  void read_state(const Real* given, float* own) const {
    for (Index i = 0; i < ranks_.size(); ++i) {
      copy_row(given != nullptr ? as<float>(given) + state_at(i) : zeros_, hidden_,
               own + i * hidden_);
    }
  }

  void write_state(const float* own, Real* wanted) const {
    for (Index i = 0; i < ranks_.size() && wanted != nullptr; ++i) {
      copy_row(own + i * hidden_, hidden_, as<float>(wanted) + state_at(i));
    }
  }

  const UnrollArgs& args_;
  const RecurrentArgs& layer_;
  Packing packing_;
  int direction_;
  Index hidden_, width_;
  Range ranks_;
  float* zeros_;  // [width]
  float* hw_;     // [ranks, width]
  float* h_;      // [ranks, hidden]
  float* c_;      // [ranks, hidden]
};

}  // namespace

void CpuBackend::unroll(const UnrollArgs& args) {
  const RecurrentArgs& layer = args.layer;
  check_places(args);
  if (args.frozen_w[0].packed == nullptr || args.frozen_w[layer.directions - 1].packed == nullptr) {
    throw Error("unroll needs weights that this backend has frozen");
  }
  const Slicing slicing(team_, layer);
  with_cell(layer.cell, [&]<class CellType>(CellType) {
    const Index room = Slice<CellType>::room(layer, slicing.widest());
    slicing.run(team_, room, [&](Index slice, float* scratch) {
      Slice<CellType>(args, slicing.direction(slice), slicing.ranks(slice), scratch).run();
    });
  });
  clear_spare_rows(layer.packing, layer.y, layer.directions * layer.hidden);
}

}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
