#pragma once

// What each RowMap gives for one element.

#include <reel/kernels/arguments.h>

namespace reel::kernels {

constexpr Index row_map_size(const RowMapArgs& args) {
  if (args.map == RowMap::padded) return args.packing.steps * args.packing.batch;
  return args.map == RowMap::last ? args.packing.batch : args.packing.rows;
}

constexpr int row_or_none(const Packing& packing, Index seq, Index at) {
  const bool exists = seq != kNone && at >= 0 && at < packing.lengths[seq];
  return exists ? static_cast<int>(packing.row(seq, at)) : kNone;
}

constexpr int mapped_row(const RowMapArgs& args, Index i) {
  const Packing& packing = args.packing;
  if (args.map == RowMap::padded) return row_or_none(packing, i % packing.batch, i / packing.batch);
  if (args.map == RowMap::last) return row_or_none(packing, i, packing.lengths[i] - 1);
  const Index seq = packing.sequence[i];
  const Index at = packing.position[i];
  if (seq == kNone) return kNone;
  if (args.map == RowMap::unpadded) return static_cast<int>(at * packing.batch + seq);
  if (args.map == RowMap::reversed) return row_or_none(packing, seq, packing.lengths[seq] - 1 - at);
  return row_or_none(packing, seq, at + args.shift);
}

}  // namespace reel::kernels
