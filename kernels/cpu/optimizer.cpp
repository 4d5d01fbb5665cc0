#include <algorithm>
#include <cmath>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/optimizer.cpp"
#include <hwy/foreach_target.h>

#include "cpu/cpu_backend.h"
#include "cpu/prefetcher.h"
#include "cpu/simd.h"

HWY_BEFORE_NAMESPACE();
namespace reel::kernels::HWY_NAMESPACE {
namespace {

#include "shared/update_rules.h"

constexpr Index kPiece = 2048;

Index parts_for(const Team& team, std::span<const Trainable> parameters) {
  Index work = 0;
  for (const Trainable& p : parameters) work += p.rows * p.width;
  return team.parts_for(work);
}

/// The rows lie far apart, so each is found one visit early, and fetched meanwhile.
template <class F>
void for_each_touched_row(const Trainable& p, Index part, Index parts, const F& visit) {
  Index waiting = kNone;
  for (Index first = part * kOwnedRows; first < p.rows; first += parts * kOwnedRows) {
    const Index end = std::min(p.rows, first + kOwnedRows);
    if (std::reduce(p.touched + first, p.touched + end) == 0) continue;
    for (Index row = first; row < end; ++row) {
      if (p.touched[row] == 0) continue;
      for (const Real* array : {p.value, p.grad, p.momentum, p.variance}) {
        if (array != nullptr) prefetch_row(as<float>(array) + row * p.width, p.width);
      }
      if (waiting != kNone) visit(waiting);
      waiting = row;
    }
  }
  if (waiting != kNone) visit(waiting);
}

/// Calls `visit(parameter, first element, count)` on this part's share of what has a gradient.
/// The whole parameters are shared out as if they were one array. A thread then mostly updates the
/// direction of a layer that it also computes, and no other core need fetch those weights.
template <class F>
void for_each_piece(std::span<const Trainable> parameters, Index part, Index parts,
                    const F& visit) {
  const auto whole_size = [](const Trainable& p) {
    return p.touched == nullptr ? round_up(p.rows * p.width, 16) : 0;
  };
  Index total = 0;
  for (const Trainable& p : parameters) total += whole_size(p);
  Range own = share_of(total, part, parts, 16);
  for (const Trainable& p : parameters) {
    if (p.touched != nullptr) {
      for_each_touched_row(p, part, parts, [&](Index row) { visit(p, row * p.width, p.width); });
      continue;
    }
    const Index end = std::min(own.end, p.rows * p.width);
    for (Index at = std::max(own.begin, Index{0}); at < end; at += kPiece)
      visit(p, at, std::min(kPiece, end - at));
    own = {own.begin - whole_size(p), own.end - whole_size(p)};
  }
}

template <UpdateRule Rule>
void update_piece(const UpdateScalars<float> scalars, const Trainable& p, Index at, Index count) {
  float* value = as<float>(p.value) + at;
  float* grad = as<float>(p.grad) + at;
  float* momentum = Rule != UpdateRule::rmsprop ? as<float>(p.momentum) + at : nullptr;
  float* variance = Rule != UpdateRule::sgd ? as<float>(p.variance) + at : nullptr;
  for_each_vector(count, [=]<class L>(L lanes) {
    Weight<typename L::V> weight{lanes.load(value), lanes.load(grad), lanes.splat(0),
                                 lanes.splat(0)};
    if (Rule != UpdateRule::rmsprop) weight.momentum = lanes.load(momentum);
    if (Rule != UpdateRule::sgd) weight.variance = lanes.load(variance);
    weight = updated(Rule, scalars, weight);
    lanes.store(weight.value, value);
    lanes.store(weight.grad, grad);
    if (Rule != UpdateRule::rmsprop) lanes.store(weight.momentum, momentum);
    if (Rule != UpdateRule::sgd) lanes.store(weight.variance, variance);
  });
}

}  // namespace

void CpuBackend::grad_norm(const GradNormArgs& args) {
  const Index parts = parts_for(team_, args.parameters);
  const Arena::Frame frame(team_.scratch());
  auto* squares = team_.scratch().take<double>(parts);
  team_.run(parts, [&](Index part) {
    double sum = 0;
    for_each_piece(args.parameters, part, parts, [&](const Trainable& p, Index at, Index count) {
      const float* grad = as<float>(p.grad) + at;
      sum += sum_over(count, [=](auto lanes) { return lanes.load(grad) * lanes.load(grad); });
    });
    squares[part] = sum;
  });
  *as<float>(args.norm) =
      static_cast<float>(std::sqrt(std::accumulate(squares, squares + parts, 0.0)));
}

void CpuBackend::update(const UpdateArgs& args) {
  const UpdateScalars<float> scalars(args);
  auto* update_with_rule = update_piece<UpdateRule::adam>;
  if (args.rule == UpdateRule::sgd) update_with_rule = update_piece<UpdateRule::sgd>;
  if (args.rule == UpdateRule::rmsprop) update_with_rule = update_piece<UpdateRule::rmsprop>;
  const Index parts = parts_for(team_, args.parameters);
  team_.run(parts, [&](Index part) {
    for_each_piece(args.parameters, part, parts, [&](const Trainable& p, Index at, Index count) {
      update_with_rule(scalars, p, at, count);
      if (p.touched != nullptr) p.touched[at / p.width] = 0;
    });
  });
}

}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
