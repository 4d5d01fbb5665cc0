// row_map, and pooling with its gradient.

#include <cmath>

#include "cases/families.h"

namespace reel::kernels::cases {
namespace {

Case row_map_case(const Named<RowMap>& map, const Batch& batch, Index shift = 0) {
  Index count = batch.rows();
  if (map.value == RowMap::padded) count = batch.steps() * batch.size();
  if (map.value == RowMap::last) count = batch.size();
  return {.name = fmt::format("row_map/{}/{}", map.name, batch.name),
          .moved = count,
          .setup = [=](Workspace& work) -> Step {
            const RowMapArgs args{map.value, batch.pack(work), work.int_output("out", count),
                                  shift};
            return [=](Backend& backend) { backend.row_map(args); };
          }};
}

/// With `ties`, x holds a few whole numbers and some NaN, and has no gradient to check.
Case pool_case(const Named<PoolOp>& op, const Batch& batch, Index width, bool ties = false) {
  const Index size = batch.rows() * width;
  const Index pooled = batch.size() * width;
  return {
      .name = fmt::format("pool/{}/{}-{}{}", op.name, batch.name, width, ties ? "-ties-nan" : ""),
      .roundings = batch.steps() + 2,
      .flops = 2 * size,
      .moved = 3 * size + 2 * pooled,
      .differentiable = !ties,
      .setup = [=](Workspace& work) -> Step {
        Values x = batch.uniform(work, width);
        for (Index i = 0; ties && i < size; ++i) x[i] = i % 13 == 0 ? kNaN : std::round(x[i]);
        int* winners = op.value == PoolOp::max ? work.int_output("winners", pooled) : nullptr;
        const PoolArgs forward{op.value,      batch.pack(work),           width,
                               work.reals(x), work.output("out", pooled), winners};
        PoolArgs backward = forward;
        backward.in = work.random(pooled);
        backward.out = work.watch("dx", work.random(size));
        work.objective = {{forward.out, backward.in}};
        work.gradients = {{forward.in, backward.out}};
        return [=](Backend& backend) {
          backend.pool_forward(forward);
          backend.pool_backward(backward);
        };
      }};
}

}  // namespace

void add_sequence_cases(Table& rows) {
  for (const Batch& batch : awkward_batches()) {
    rows.push_back(row_map_case({"padded", RowMap::padded}, batch));
    rows.push_back(row_map_case({"unpadded", RowMap::unpadded}, batch));
    rows.push_back(row_map_case({"last", RowMap::last}, batch));
    rows.push_back(row_map_case({"reversed", RowMap::reversed}, batch));
    rows.push_back(row_map_case({"later", RowMap::shifted}, batch, 2));
    rows.push_back(row_map_case({"earlier", RowMap::shifted}, batch, -1));
  }
  const std::vector<Named<PoolOp>> ops = {
      {"max", PoolOp::max}, {"mean", PoolOp::mean}, {"sum", PoolOp::sum}};
  for (const auto& op : ops) {
    for (const Batch& batch : awkward_batches()) rows.push_back(pool_case(op, batch, 37));
    rows.push_back(pool_case(op, crowded_batch(), 1));
    rows.push_back(pool_case(op, crowded_batch(), 211));
    rows.push_back(pool_case(op, crowded_batch(), 37, true));
    rows.push_back(timed(pool_case(op, tagger_batch(), 256)));
  }
  rows.push_back(timed(pool_case(ops.front(), even_batch(9, 1), 256)));
  rows.push_back(timed(pool_case(ops.front(), even_batch(200, 32), 211)));
  rows.push_back(timed(row_map_case({"reversed", RowMap::reversed}, tagger_batch())));
  rows.push_back(timed(row_map_case({"padded", RowMap::padded}, even_batch(200, 32))));
}

}  // namespace reel::kernels::cases
