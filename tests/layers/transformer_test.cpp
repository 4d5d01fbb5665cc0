#include <reel/autograd/gradient_check.h>
#include <reel/layers/transformer.h>

#include <numeric>

#include "support/checks.h"
#include "support/devices.h"

namespace reel {
namespace {

constexpr TransformerOptions kSmall{
    .tokens = 5, .positions = 4, .width = 6, .heads = 2, .inner = 5, .layers = 2, .dropout = 0.2};

Sequence read(const Transformer& network, Tape& tape,
              const std::vector<std::vector<int>>& sequences) {
  std::vector<std::vector<int>> positions = sequences;
  for (std::vector<int>& own : positions) std::ranges::iota(own, 0);
  return network(tape, Ragged::from(tape.context(), sequences),
                 Ragged::from(tape.context(), positions).data);
}

TEST(Transformer, PassesTheGradientCheck) {
  Context context(with_spare_capacity(Device::reference()), {.spare_rows = true});
  const Transformer network(context, kSmall);
  const GradientCheck check = check_gradients(context, network.parameters(), [&](Tape& tape) {
    return read(network, tape, {{1, 2}, {}, {4, 0, 3, 1}}).padded();
  });
  EXPECT_TRUE(check.passed) << check.report;
}

TEST(Transformer, ASequenceSeesAllOfItselfAndNothingOfTheOthers) {
  on_every_device([](Context& context) {
    const Transformer network(context, kSmall);
    Tape tape(context, Mode::predict);
    const auto first_of = [&](const std::vector<std::vector<int>>& sequences) {
      return read(network, tape, sequences).padded().value().select(0, 0).select(0, 0).to_vector();
    };
    EXPECT_TRUE(near(first_of({{1, 2}, {4, 0, 3}}), first_of({{1, 2}}), tolerance_of(context)));
    EXPECT_FALSE(near(first_of({{1, 3}}), first_of({{1, 2}}), 1e-3));
  });
}

TEST(Transformer, WrongSizesAreNamed) {
  Context context(Device::cpu());
  Tape tape(context);
  const Sequence x{tape.constant(Tensor::zeros(context, {2, 9})), Layout(context, {2})};
  EXPECT_REFUSED(attention(x, 2), "cannot cut 9 numbers");
  EXPECT_REFUSED(LayerNorm(context, 4)(x.data), "vectors of 4");
}

}  // namespace
}  // namespace reel
