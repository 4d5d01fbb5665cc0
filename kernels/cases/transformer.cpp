// normalize and attention.

#include "cases/families.h"

namespace reel::kernels::cases {
namespace {

/// Without `learns` it is as in prediction: forward only, and nothing is kept.
Case normalize_case(Index rows, Index width, bool residual, bool learns) {
  const Index count = rows * width;
  Case row{.name = fmt::format("normalize/{}{}/{}x{}", learns ? "both" : "forward",
                               residual ? "+residual" : "", rows, width),
           .roundings = 32 + width,
           .flops = (learns ? 16 : 8) * count,
           .moved = ((learns ? 6 : 2) + (residual ? 1 : 0)) * count,
           .differentiable = learns};
  row.setup = [=](Workspace& work) -> Step {
    const NormalizeArgs args{rows,
                             width,
                             work.random(count, 3),
                             residual ? work.random(count) : nullptr,
                             work.random(width),
                             work.random(width),
                             1e-2,
                             work.output("y", count),
                             learns ? work.output("normal", count) : nullptr,
                             learns ? work.output("scales", rows) : nullptr};
    if (!learns) return [=](Backend& backend) { backend.normalize_forward(args); };
    const InputGrad grads{work.random(count), work.output("x", count)};
    work.objective = {{args.y, grads.y}};
    work.gradients = {{args.x, grads.x}};
    if (residual) work.gradients.push_back({args.residual, grads.x});
    return [=](Backend& backend) {
      backend.normalize_forward(args);
      backend.normalize_backward(args, grads);
    };
  };
  return row;
}

Case attention_case(const Batch& batch, Index heads, Index width) {
  const Index all = heads * width;
  Index pairs = 0;
  for (const Index length : batch.lengths) pairs += length * length;
  Case row{.name = fmt::format("attention/both/{}-{}x{}", batch.name, heads, width),
           .roundings = 16 + 2 * width + 2 * batch.steps(),
           .flops = 12 * pairs * all,
           .moved = 11 * batch.used_rows() * all,
           .differentiable = true};
  row.setup = [=](Workspace& work) -> Step {
    const AttentionArgs args{batch.pack(work), heads, width,
                             work.reals(batch.uniform(work, 3 * all, 2)),
                             work.output("y", batch.rows() * all)};
    const InputGrad grads{work.reals(batch.uniform(work, all)),
                          work.output("x", batch.rows() * 3 * all)};
    work.objective = {{args.y, grads.y}};
    work.gradients = {{args.x, grads.x}};
    return [=](Backend& backend) {
      backend.attention_forward(args);
      backend.attention_backward(args, grads);
    };
  };
  return row;
}

}  // namespace

void add_transformer_cases(Table& rows) {
  for (const auto& [count, width] : {std::pair{0, 3}, {1, 1}, {5, 3}, {9, 37}, {151, 64}}) {
    for (const bool residual : {false, true}) {
      for (const bool learns : {false, true})
        rows.push_back(normalize_case(count, width, residual, learns));
    }
  }
  for (const Batch& batch : awkward_batches()) rows.push_back(attention_case(batch, 3, 5));
  rows.insert(
      rows.end(),
      {attention_case(crowded_batch(), 2, 16), attention_case(even_batch(37, 1), 1, 33),
       attention_case(even_batch(3, 2), 2, AttentionArgs::kMostWidth),
       timed(normalize_case(12, 384, true, false)), timed(normalize_case(509, 384, true, true)),
       timed(attention_case(even_batch(12, 1), 12, 32)),
       timed(attention_case(tagger_batch(), 12, 32)),
       timed(attention_case(even_batch(128, 2), 12, 64))});
}

}  // namespace reel::kernels::cases
