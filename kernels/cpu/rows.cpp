// Kernels that pick, mask and combine whole rows.

#include <algorithm>

#include "host/indices.h"
#include "shared/random_bits.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/rows.cpp"
#include <hwy/foreach_target.h>

#include "cpu/cpu_backend.h"
#include "cpu/simd.h"

HWY_BEFORE_NAMESPACE();
namespace reel::kernels::HWY_NAMESPACE {
namespace {

/// random_bits(key, unit) >> 8, for a vector of units.
template <class D>
HWY_INLINE auto top_random_bits(std::uint32_t key, Lanes<D> units) {
  const hn::RebindToUnsigned<D> d;
  const auto counter = hn::Set(d, static_cast<std::uint32_t>(units.at)) + hn::Iota(d, 1);
  auto x = hn::Set(d, key) + counter * hn::Set(d, kCounterStride);
  x = hn::Xor(x, hn::ShiftRight<16>(x)) * hn::Set(d, kFirstMixer);
  x = hn::Xor(x, hn::ShiftRight<13>(x)) * hn::Set(d, kSecondMixer);
  x = hn::Xor(x, hn::ShiftRight<16>(x));
  return hn::BitCast(hn::RebindToSigned<D>(), hn::ShiftRight<8>(x));
}

/// What a sequence's rows are multiplied by when they are summed.
float pool_weight(const PoolArgs& args, Index seq) {
  return args.op == PoolOp::mean ? 1.0F / static_cast<float>(args.packing.lengths[seq]) : 1.0F;
}

}  // namespace

void CpuBackend::gather(const GatherArgs& args) {
  const Bags& bags = args.bags;
  check_ids(bags);
  const Index width = bags.width;
  const Index ids_a_bag = bags.begin(bags.count) / std::max(bags.count, Index{1}) + 1;
  team_.for_each(bags.count, ids_a_bag * width, [&](Index bag) {
    float* out = as<float>(args.out) + bag * width;
    const auto weight = bags.weight<float>(bag);
    std::fill_n(out, width, 0.0F);
    for (Index i = bags.begin(bag); i < bags.end(bag); ++i) {
      if (bags.ids[i] == kNone) continue;
      add_scaled(out, weight, as<float>(args.table) + bags.ids[i] * width, width);
    }
  });
}

void CpuBackend::scatter(const ScatterArgs& args) {
  const Bags& bags = args.bags;
  check_ids(bags);
  const Index width = bags.width;
  const Index parts = team_.parts_for(bags.begin(bags.count) * width);
  // Each row of the table has one owner, which adds to it in the order of the ids.
  team_.run(parts, [&](Index part) {
    for (Index bag = 0; bag < bags.count; ++bag) {
      const auto weight = bags.weight<float>(bag);
      for (Index i = bags.begin(bag); i < bags.end(bag); ++i) {
        const Index id = bags.ids[i];
        if (id == kNone || id / kOwnedRows % parts != part) continue;
        if (args.touched != nullptr) args.touched[id] = 1;
        add_scaled(as<float>(args.table) + id * width, weight, as<float>(args.rows) + bag * width,
                   width);
      }
    }
  });
}

void CpuBackend::dropout(const DropoutArgs& args) {
  const auto scale = static_cast<float>(1 / (1 - args.rate));
  const std::int32_t threshold = drop_threshold(args.rate);
  team_.for_each(args.rows, 2 * args.width, [&](Index row) {
    const std::uint32_t key = row_key(args, row);
    const float* x = as<float>(args.x) + row * args.width;
    float* out = as<float>(args.out) + row * args.width;
    for_each_vector(args.width, [=]<class L>(L lanes) {
      using D = L::Tag;
      const auto dropped =
          top_random_bits(key, lanes) < hn::Set(hn::RebindToSigned<D>(), threshold);
      const auto factor = hn::IfThenZeroElse(hn::RebindMask(D(), dropped), lanes.splat(scale));
      lanes.store(lanes.load(x) * factor, out);
    });
  });
}

void CpuBackend::pool_forward(const PoolArgs& args) {
  const Packing& packing = args.packing;
  const Index width = args.width;
  team_.for_each(packing.batch, packing.steps * width, [&](Index seq) {
    const auto row = [&](Index t) { return as<float>(args.in) + packing.row(seq, t) * width; };
    const Index length = packing.lengths[seq];
    float* out = as<float>(args.out) + seq * width;
    if (args.op == PoolOp::max && length > 0) {
      return first_maximum(length, width, row, out, args.winners + seq * width);
    }
    if (args.op == PoolOp::max) std::fill_n(args.winners + seq * width, width, 0);
    std::fill_n(out, width, 0.0F);
    for (Index t = 0; t < length; ++t) add_scaled(out, pool_weight(args, seq), row(t), width);
  });
}

void CpuBackend::pool_backward(const PoolArgs& args) {
  const Packing& packing = args.packing;
  const Index width = args.width;
  team_.for_each(packing.used_rows(), width, [&](Index row) {
    const Index seq = packing.sequence[row];
    const float* grad = as<float>(args.in) + seq * width;
    float* out = as<float>(args.out) + row * width;
    if (args.op != PoolOp::max) return add_scaled(out, pool_weight(args, seq), grad, width);
    const int* winners = args.winners + seq * width;
    const int position = packing.position[row];
    for_each_vector(width, [=]<class L>(L lanes) {
      using D = L::Tag;
      const hn::RebindToSigned<D> integers;
      const auto won = lanes.load(winners) == hn::Set(integers, position);
      const auto share = hn::IfThenElseZero(hn::RebindMask(D(), won), lanes.load(grad));
      lanes.store(lanes.load(out) + share, out);
    });
  });
}

}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
