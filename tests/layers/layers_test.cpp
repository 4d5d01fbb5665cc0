#include <reel/layers/class_softmax.h>
#include <reel/layers/crf.h>
#include <reel/layers/embedding.h>
#include <reel/layers/losses.h>
#include <reel/layers/mlp.h>
#include <reel/layers/pooling.h>

#include <algorithm>

#include "support/problem.h"

namespace reel {
namespace {

using Ids = std::vector<std::vector<int>>;

/// Checks `apply(layer, x)`, where x has sequences of 1, 3, 0 and 2 vectors of 3.
template <class MakeLayer, class Apply>
void expect_sound_on_sequences(const MakeLayer& make_layer, const Apply& apply) {
  expect_sound([&](Context& context) {
    const auto layer = make_layer(context);
    const Parameter x = random_parameter(context, {3, 4, 3});
    Parameters inputs = layer.parameters();
    inputs.push_back({"x", x});
    return Problem{inputs, [=](Tape& tape) {
                     const Layout layout(tape.context(), {1, 3, 0, 2});
                     return apply(layer, Sequence::from_padded(tape.use(x), layout));
                   }};
  });
}

/// Padded to three steps, whatever the device's capacity.
Var steps_of(const Sequence& y) { return slice(y.padded(), 0, 0, 3); }

Linear make_linear(Context& context) { return {context, 3, 3}; }

/// Tag 2 may only follow tag 1, and tag 1 cannot end a sequence.
bool rule(int from, int to) { return to == 2 ? from == 1 : from != 1 || to != kNone; }

Crf random_crf(Context& context, const Crf::Rule& allowed) {
  const Crf crf(context, 3, allowed);
  crf.parameters().front().parameter.value().assign(Tensor::normal(context, {5, 3}));
  return crf;
}

TEST(Layers, LinearMlpAndDropoutAreSound) {
  const auto to_rows = [](const auto& layer, const Sequence& x) { return steps_of(layer(x)); };
  const auto to_a_view = [](const auto& layer, const Sequence& x) {
    return layer(transpose(steps_of(x), 0, 1));
  };
  const auto make_mlp = [](Context& context) {
    return Mlp(context, {.input = 3, .hidden = {6, 5}, .output = 2, .dropout = 0.3});
  };
  expect_sound_on_sequences(make_linear, to_rows);
  expect_sound_on_sequences(make_linear, to_a_view);
  expect_sound_on_sequences(make_mlp, to_rows);
  expect_sound_on_sequences(make_mlp, to_a_view);
}

TEST(Layers, ClassSoftmaxIsSoundWithItsTableAtBothEnds) {
  expect_sound([](Context& context) {
    const Embedding embed(context, 6, 3, {.deviation = 1});
    const ClassSoftmax softmax(context, embed.table(), std::array{1, 3, 2});
    return Problem{parameters(embed, softmax), [=](Tape& tape) {
                     const Var x = embed(tape, ints_of(tape.context(), {0, 5, 2, 2, 1}));
                     return softmax.losses(x, ints_of(tape.context(), {3, 0, kNone, 1, 5}));
                   }};
  });
}

TEST(Layers, ClassSoftmaxStartsFromTheGivenFrequencies) {
  on_every_device([](Context& context) {
    const Parameter vectors = random_parameter(context, {4, 2});
    const ClassSoftmax softmax(context, vectors, std::array{3, 1});
    softmax.start_from(Values{1, 2, 3, 4});
    Tape tape(context);
    const Var x = tape.constant(Tensor::zeros(context, {5, 2}));
    EXPECT_TRUE(holds(exp(-softmax.losses(x, ints_of(context, {0, 1, 2, 3, kNone}))).value(), {5},
                      {0.1, 0.2, 0.3, 0.4, 1}));
    EXPECT_REFUSED(softmax.losses(x, ints_of(context, {0, 4, 0, 0, 0})).value().to_vector(),
                   "label 4 in row 1");
    EXPECT_REFUSED(softmax.losses(x, ints_of(context, {0})), "ClassSoftmax: the input");
    EXPECT_REFUSED(ClassSoftmax(context, vectors, std::array{3, 2}), "5 words in its classes");
  });
}

TEST(Layers, ClassSoftmaxGivesEveryWordTheProbabilityOfItsLoss) {
  on_every_device([](Context& context) {
    const ClassSoftmax softmax(context, random_parameter(context, {6, 2}), std::array{1, 3, 2});
    Tape tape(context);
    const Tensor x = tensor_of(context, {2}, {3, -2});
    const Var losses =
        softmax.losses(tape.constant(x.broadcast_to({6, 2})), ints_of(context, {0, 1, 2, 3, 4, 5}));
    EXPECT_TRUE(holds(-softmax.log_probs(x), {6}, losses.value().to_vector(), 1e-5));
  });
}

TEST(Layers, PoolingIsSound) {
  expect_sound_on_sequences(make_linear, [](const Linear& linear, const Sequence& x) {
    const Sequence y = linear(x);  // whose spare rows hold the bias
    return concat({max_pool(y), mean_pool(y), sum_pool(y), max_pool(window(y, 1))}, -1);
  });
}

TEST(Layers, LossesAreSound) {
  const Ids labels = {{2}, {0, kNone, 1}, {}, {1, 1}};
  for (const Reduction reduction : {Reduction::mean, Reduction::sum}) {
    expect_sound_on_sequences(make_linear, [&](const Linear& linear, const Sequence& x) {
      return cross_entropy(linear(x).data, Ragged::from(x.data.tape().context(), labels).data,
                           {.smoothing = 0.1, .reduction = reduction});
    });
  }
  for (const Reduction reduction : {Reduction::mean, Reduction::sum, Reduction::none}) {
    expect_sound_on_sequences(make_linear, [&](const Linear& linear, const Sequence& x) {
      Context& context = x.data.tape().context();
      const Var scores = linear(x.last());
      return concat(
          {flat(cross_entropy(transpose(scores), ints_of(context, {3, kNone, 0}),
                              {.reduction = reduction})),
           flat(binary_cross_entropy(slice(scores, 1, 1, 2),
                                     tensor_of(context, {4}, {0, 1, 0.3, 1}), reduction))},
          0);
    });
  }
}

TEST(Layers, LossesStayFiniteAtTheExtremes) {
  on_every_device([](Context& context) {
    Tape tape(context);
    const Var scores = tape.constant(tensor_of(context, {1, 2}, {-500, 500}));
    EXPECT_TRUE(holds(cross_entropy(scores, ints_of(context, {0})).value(), {}, {1000}));
    EXPECT_TRUE(holds(cross_entropy(scores, ints_of(context, {kNone})).value(), {}, {0}));
    const Tensor targets = ints_of(context, {1, 1}).unsqueeze(0);
    EXPECT_TRUE(holds(binary_cross_entropy(scores, targets).value(), {}, {250}));
    const Tensor half_known = ints_of(context, {1, kNone}).unsqueeze(0);
    EXPECT_TRUE(holds(binary_cross_entropy(scores, half_known).value(), {}, {500}));
  });
}

TEST(Layers, AnEmbeddingIsSoundByRowsInBagsAndTied) {
  for (const Combine combine : {Combine::sum, Combine::mean, Combine::root}) {
    expect_sound([&](Context& context) {
      const Embedding embed(context, 5, 3, {.deviation = 1, .combine = combine});
      const Ragged ids = Ragged::from(context, {{1}, {4, kNone, 1}});
      const RaggedBags bags = RaggedBags::from(context, {{{0, 1, 1}, {}}, {{2}, {3, 0}, {4}}});
      return Problem{embed.parameters(), [=](Tape& tape) {
                       const Var table = tape.use(embed.parameters().front().parameter);
                       const Var x = steps_of(embed(tape, ids)) + steps_of(embed(tape, bags));
                       return matmul(x, transpose(table));
                     }};
    });
  }
}

TEST(Layers, DropoutDrawsAfreshInTrainingAndFollowsEachSequence) {
  on_every_device([](Context& context) {
    const auto first_of = [&](Mode mode, const std::vector<Values>& sequences) {
      Tape tape(context, mode);
      const Ragged x = Ragged::from(context, sequences, 100);
      return Dropout(0.75)(Sequence{tape.constant(x.data), x.layout}).value().to_vectors().front();
    };
    const Values ones(2000, 1);
    const Values alone = first_of(Mode::train, {ones});
    EXPECT_NEAR(static_cast<double>(std::ranges::count(alone, 4)), 500, 80);
    EXPECT_EQ(std::ranges::count(alone, 4) + std::ranges::count(alone, 0), 2000);
    EXPECT_NE(first_of(Mode::train, {ones}), alone);
    context.set_step(0);
    EXPECT_EQ(first_of(Mode::train, {ones, Values(3000)}), alone);
    EXPECT_EQ(first_of(Mode::inspect, {ones}), ones);
    EXPECT_EQ(first_of(Mode::predict, {ones}), ones);
  });
}

TEST(Crf, IsSound) {
  for (const Crf::Rule& allowed : {Crf::Rule(), Crf::Rule(rule)}) {
    expect_sound_on_sequences(
        [&](Context& context) { return random_crf(context, allowed); },
        [](const Crf& crf, const Sequence& x) {
          const Ids labels = {{0}, {1, 2, 0}, {}, {kNone, kNone}};
          return crf.loss(x, Ragged::from(x.data.tape().context(), labels).data) * 0.5;
        });
  }
}

/// What a CRF of three tags should find for one sequence, by listing every path.
struct Listing {
  double loss = 0;
  std::vector<int> best;
  Values marginals;
};

Listing list_paths(const Values& emissions, const Values& transitions,
                   const std::vector<int>& labels, const Crf::Rule& allowed) {
  const auto weight_of = [&](const std::vector<int>& path) {
    double score = transitions[4 * 3 + path.back()];
    for (std::size_t t = 0; t < path.size(); ++t) {
      if (!allowed(t == 0 ? kNone : path[t - 1], path[t])) return 0.0;
      score += emissions[t * 3 + path[t]] + transitions[(t == 0 ? 3 : path[t - 1]) * 3 + path[t]];
    }
    return allowed(path.back(), kNone) ? std::exp(score) : 0.0;
  };
  if (labels.empty()) return {};
  Listing listing{.best = labels, .marginals = Values(emissions.size())};
  double total = 0;
  for (int code = 0; code < std::pow(3, labels.size()); ++code) {
    std::vector<int> path;
    for (int rest = code; path.size() < labels.size(); rest /= 3) path.push_back(rest % 3);
    total += weight_of(path);
    if (weight_of(path) > weight_of(listing.best)) listing.best = path;
    for (std::size_t t = 0; t < path.size(); ++t) {
      listing.marginals[t * 3 + path[t]] += weight_of(path);
    }
  }
  for (double& marginal : listing.marginals) marginal /= total;
  listing.loss = std::log(total / weight_of(labels));
  return listing;
}

TEST(Crf, EqualsAListOfEveryPath) {
  const Ids labels = {{0}, {1, 2, 0, 1, 2}, {}, {1, 1, 0}};
  for (const Crf::Rule& allowed : {Crf::Rule([](int, int) { return true; }), Crf::Rule(rule)}) {
    on_every_device([&](Context& context) {
      const Crf crf = random_crf(context, allowed);
      const Values transitions = crf.parameters().front().parameter.value().to_vector();
      Tape tape(context, Mode::predict);
      const Ragged gold = Ragged::from(context, labels);
      const Sequence x{tape.constant(Tensor::normal(context, {gold.layout.rows(), 3}, 2)),
                       gold.layout};
      double loss = 0;
      for (std::size_t i = 0; i < labels.size(); ++i) {
        const Listing all = list_paths(x.value().to_vectors()[i], transitions, labels[i], allowed);
        EXPECT_EQ(crf.decode(x).to_vectors<int>()[i], all.best);
        EXPECT_TRUE(near(crf.marginals(x).to_vectors()[i], all.marginals, tolerance_of(context)));
        loss += all.loss;
      }
      EXPECT_TRUE(holds(crf.loss(x, gold.data).value(), {}, {loss}, tolerance_of(context)));
    });
  }
}

TEST(Layers, NameMistakesInOneLine) {
  Context context(Device::reference());
  Tape tape(context);
  const Sequence x{tape.constant(Tensor::zeros(context, {3, 4})), Layout(context, {2, 1})};
  const Tensor two = ints_of(context, {0, 1});
  const Tensor three = ints_of(context, {0, 4, 1});
  EXPECT_REFUSED(Linear(context, 5, 2)(x), "vectors of 5, but was given [3, 4]");
  EXPECT_REFUSED(Linear(context, 0, 2), "[0, 2]");
  EXPECT_REFUSED(Embedding(context, 4, 2)(tape, three), "index 4 is outside a table of 4 rows");
  EXPECT_REFUSED(Dropout(1), "not 1");
  EXPECT_REFUSED(Dropout(std::nan("")), "not nan");
  EXPECT_REFUSED(max_pool(x.with(transpose(x.data))), "[4, 3], but its sequences have 3 rows");
  EXPECT_REFUSED(cross_entropy(x.data, two), "[3, 4] do not match labels [2]");
  EXPECT_REFUSED(cross_entropy(x.data, three), "label 4 in row 1");
  EXPECT_REFUSED(binary_cross_entropy(x.data, three), "[3, 4] do not match targets [3]");
  EXPECT_REFUSED(Crf(context, 3).decode(x), "vectors of 3, but was given rows [3, 4]");
  EXPECT_REFUSED(Crf(context, 4).loss(x, two), "[2], but must be [3]");
  EXPECT_REFUSED(Crf(context, 2, [](int, int to) { return to != 0; }), "tag 0");
}

}  // namespace
}  // namespace reel
