// Layers of random sizes, on every backend beside the reference. The table of cases has the edges
// that someone thought of; these look between them.

#include <reel/layers/crf.h>
#include <reel/layers/losses.h>
#include <reel/layers/pooling.h>
#include <reel/layers/recurrent.h>
#include <reel/layers/transformer.h>

#include <algorithm>

#include "support/dice.h"
#include "support/problem.h"

namespace reel {
namespace {

using Ids = std::vector<std::vector<int>>;

/// Small sizes as often as large ones.
Index random_size(Dice& dice, int most) { return dice.between(1, dice.between(1, most)); }

/// Sequences of ids below `count`. Some may be empty.
Ids random_ids(Dice& dice, Index count, int most_sequences) {
  Ids sequences(random_size(dice, most_sequences));
  const int longest = dice.between(1, 9);
  for (std::vector<int>& sequence : sequences) {
    sequence.resize(dice.between(0, longest));
    for (int& id : sequence) id = dice.between(0, count - 1);
  }
  return sequences;
}

/// All of it but the spare steps, which depend on the device.
Var used_steps(const Sequence& x, const Ids& ids) {
  const auto longest = std::ranges::max(ids, {}, &std::vector<int>::size);
  return flat(slice(x.padded(), 0, 0, std::ssize(longest)));
}

/// The CPU gets a random number of threads, and the emulated card a random make.
void expect_same_everywhere(Dice& dice, const MakeProblem& make) {
  constexpr double kTolerance = 1e-4;  // for sums of some hundreds of terms
  const emulator::UseMachine machine({.generation = dice.one_in(3) ? 8 : 9,
                                      .multiprocessors = dice.between(8, 132),
                                      .shared_bytes = dice.between(48, 227) << 10});
  std::vector devices = {emulator::device({.tuned = !dice.one_in(4)})};
  if (const RealCard card; card.device) devices.push_back(*card.device);
  for (const std::string& simd : Device::simd_targets())
    devices.push_back(Device::cpu({.threads = dice.between(1, 5), .simd = simd}));
  const Outcome wanted = reference_outcome(make);
  for (const Device& device : devices) {
    SCOPED_TRACE(device.name());
    Context context(device, {.spare_rows = true});
    expect_same(outcome_of(context, make(context)), wanted, kTolerance);
  }
}

/// What a layer with these parameters makes of the ids' vectors.
Problem on_vectors(Context& context, const Ids& ids, Index count, Index width, Parameters inputs,
                   const std::function<Var(const Sequence&)>& layer) {
  const Embedding embed(context, count, width, {.deviation = 0.5});
  append(inputs, "embedding", embed.parameters());
  return {inputs,
          [=](Tape& tape) { return layer(embed(tape, Ragged::from(tape.context(), ids))); }};
}

TEST(RandomShapes, OfProducts) {
  for_each_seed(25, [](Dice& dice) {
    const Index m = random_size(dice, 150);
    const Index n = random_size(dice, 150);
    const Index k = random_size(dice, 450);
    const auto operand = [&](Index rows, Index columns) {
      const bool turned = dice.one_in(2);
      const Index gap = dice.between(0, 3);
      return std::pair(turned ? Shape{columns, rows + gap} : Shape{rows, columns + gap},
                       [=](Var stored) {
                         const Var window = slice(stored, 1, gap, stored.size(1));
                         return turned ? transpose(window) : window;
                       });
    };
    const auto left = operand(m, k);
    const auto right = operand(k, n);
    expect_same_everywhere(dice, [&](Context& context) {
      const Parameter a = random_parameter(context, left.first);
      const Parameter b = random_parameter(context, right.first);
      const Parameter bias = random_parameter(context, {n});
      return Problem{{{"a", a}, {"b", b}, {"bias", bias}}, [=](Tape& tape) {
                       return affine(left.second(tape.use(a)), right.second(tape.use(b)),
                                     tape.use(bias));
                     }};
    });
  });
}

TEST(RandomShapes, OfRecurrentLayers) {
  for_each_seed(8, [](Dice& dice) {
    const Cell cell = dice.one_of(kernels::kCells);
    const RecurrentOptions options{.input = random_size(dice, 70),
                                   .hidden = random_size(dice, 150),
                                   .bidirectional = dice.one_in(2),
                                   .recurrent_dropout = dice.one_in(2) ? 0.3 : 0,
                                   .bptt = dice.between(0, 4)};
    const Ids ids = random_ids(dice, 30, 40);
    expect_same_everywhere(dice, [&](Context& context) {
      const Recurrent layer(context, cell, options);
      return on_vectors(context, ids, 30, options.input, layer.parameters(), [=](const auto& x) {
        const RecurrentResult result = layer.run(x);
        return concat({used_steps(result.output, ids), flat(result.state.h)}, 0);
      });
    });
  });
}

TEST(RandomShapes, OfFrozenLayers) {
  for_each_seed(15, [](Dice& dice) {
    const Cell cell = dice.one_of(kernels::kCells);
    const RecurrentOptions options{.input = random_size(dice, 70),
                                   .hidden = random_size(dice, 150),
                                   .bidirectional = dice.one_in(2)};
    const Index outputs = random_size(dice, 150);
    const Ids ids = random_ids(dice, 30, 20);
    expect_same_everywhere(dice, [&](Context& context) {
      const Embedding embed(context, 30, options.input, {.deviation = 0.5});
      const Recurrent layer(context, cell, options);
      const Linear head(context, layer.output_width(), outputs);
      freeze(parameters(embed, layer, head));
      Tape predicting(context, Mode::predict);
      const Sequence y = head(layer(embed(predicting, Ragged::from(context, ids))));
      const Parameter prediction(used_steps(y, ids).value());
      return Problem{{}, [=](Tape& tape) { return tape.use(prediction); }};
    });
  });
}

TEST(RandomShapes, OfLossesOnTags) {
  for_each_seed(15, [](Dice& dice) {
    const Index tags = random_size(dice, 90);
    const Ids ids = random_ids(dice, tags, 20);
    expect_same_everywhere(dice, [&](Context& context) {
      const Crf crf(context, static_cast<int>(tags));
      crf.parameters().front().parameter.value().assign(Tensor::normal(context, {tags + 2, tags}));
      return on_vectors(context, ids, tags, tags, crf.parameters(), [=](const Sequence& x) {
        const Tensor labels = Ragged::from(x.data.tape().context(), ids).data;
        return stack(std::array{crf.loss(x, labels), cross_entropy(x.data, labels, {0.1})});
      });
    });
  });
}

TEST(RandomShapes, OfAttentionNormsAndPools) {
  for_each_seed(15, [](Dice& dice) {
    const Index heads = dice.between(1, 3);
    const Index width = heads * (1 + random_size(dice, 70));
    const Ids ids = random_ids(dice, 30, 12);
    expect_same_everywhere(dice, [&](Context& context) {
      const LayerNorm norm(context, 3 * width);
      return on_vectors(context, ids, 30, 3 * width, norm.parameters(), [=](const Sequence& x) {
        const Sequence y = attention(x.with(norm(x.data)), heads);
        return concat({used_steps(y, ids), flat(max_pool(x)), flat(mean_pool(y))}, 0);
      });
    });
  });
}

}  // namespace
}  // namespace reel
