// random and dropout, and the counter that keeps them fresh when a step is replayed.

#include "cases/families.h"

namespace reel::kernels::cases {
namespace {

constexpr std::uint64_t kSeed = 0x123456789abcdef;

RandomKey some_key(Workspace& work) { return {kSeed, work.ints({7}), 3}; }

Case random_case(const Named<Distribution>& distribution, Index count) {
  return {.name = fmt::format("random/{}/{}", distribution.name, count),
          .roundings = 16,
          .moved = count,
          .setup = [=](Workspace& work) -> Step {
            const RandomArgs args{some_key(work), distribution.value,       0.5, 2,
                                  count,          work.output("out", count)};
            return [=](Backend& backend) { backend.random(args); };
          }};
}

Case dropout_case(double rate, const Batch& batch, Index width, bool ragged) {
  const Index size = batch.rows() * width;
  return {
      .name = fmt::format("dropout/{}{}/{}-{}", rate, ragged ? "+ragged" : "", batch.name, width),
      .roundings = 2,
      .flops = size,
      .moved = 2 * size,
      .setup = [=](Workspace& work) -> Step {
        Values x = work.uniform(batch.used_rows() * width);
        x.resize(size);  // like any op on elements, dropout keeps spare rows zero
        const Packing packing = ragged ? batch.pack(work) : Packing{};
        const DropoutArgs args{some_key(work),   rate,
                               batch.rows(),     width,
                               work.reals(x),    work.output("out", size),
                               packing.sequence, packing.position};
        return [=](Backend& backend) { backend.dropout(args); };
      }};
}

/// Each replay must count once more, and draw with the new count.
Case replay_case() {
  return {.name = "replay/increment/3", .roundings = 16, .setup = [](Workspace& work) -> Step {
            int* counter = work.watch("counter", work.ints({0}));
            const RandomArgs args{{kSeed, counter, 0},  Distribution::uniform, 0, 1, 5,
                                  work.output("out", 5)};
            return [=](Backend& backend) {
              const auto step = [&] {
                backend.increment(counter);
                backend.random(args);
              };
              for (int i = 0; i < 3; ++i) backend.replay(1, step);
            };
          }};
}

}  // namespace

void add_random_cases(Table& rows) {
  for (const Index count : {0, 1, 1031}) {
    rows.push_back(random_case({"uniform", Distribution::uniform}, count));
    rows.push_back(random_case({"normal", Distribution::normal}, count));
  }
  rows.push_back(replay_case());

  for (const bool ragged : {false, true}) {
    for (const Batch& batch : awkward_batches())
      rows.push_back(dropout_case(0.3, batch, 37, ragged));
    rows.push_back(dropout_case(0, crowded_batch(), 1, ragged));
    rows.push_back(dropout_case(0.9, crowded_batch(), 131, ragged));
  }
  rows.push_back(timed(dropout_case(0.3, even_batch(9, 1), 101, true)));
  rows.push_back(timed(dropout_case(0.3, tagger_batch(), 256, true)));
  rows.push_back(timed(dropout_case(0.3, even_batch(50, 64), 512, false)));
  rows.push_back(timed(random_case({"uniform", Distribution::uniform}, 1 << 17)));
  rows.push_back(timed(random_case({"normal", Distribution::normal}, 1 << 17)));
}

}  // namespace reel::kernels::cases
