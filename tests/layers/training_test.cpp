#include <reel/layers/crf.h>
#include <reel/layers/embedding.h>
#include <reel/layers/losses.h>
#include <reel/layers/mlp.h>
#include <reel/layers/optimizer.h>
#include <reel/layers/pooling.h>
#include <reel/layers/recurrent.h>
#include <reel/layers/schedule.h>

#include <thread>

#include "support/allocations.h"
#include "support/checks.h"
#include "support/devices.h"

namespace reel {
namespace {

TEST(Optimizer, TakesTheKnownSteps) {
  using Rule = Optimizer::Rule;
  struct Case {
    const char* name;
    Rule rule;
    OptimizerOptions options;
    Values wanted;  // after two steps from (1, 1), each with the gradient (3, -4)
  };
  const double rms = 0.1 / std::sqrt(0.25) + 0.1 / std::sqrt(0.25 + 0.75 * 0.25);
  const std::vector<Case> cases = {
      {"SGD", Rule::sgd, {.learning_rate = 0.1, .momentum = 0}, {0.4, 1.8}},
      {"momentum", Rule::sgd, {.learning_rate = 0.1, .momentum = 0.5}, {0.25, 2}},
      {"clipped", Rule::sgd, {.learning_rate = 0.1, .momentum = 0, .clip_norm = 1}, {0.88, 1.16}},
      {"not clipped", Rule::sgd, {.learning_rate = 0.1, .momentum = 0, .clip_norm = 6}, {0.4, 1.8}},
      {"RMSprop",
       Rule::rmsprop,
       {.learning_rate = 0.1, .variance_decay = 0.75},
       {1 - rms, 1 + rms}},
      {"Adam", Rule::adam, {.learning_rate = 0.1}, {0.8, 1.2}},
      {"AdamW", Rule::adam, {.learning_rate = 0.1, .weight_decay = 1}, {0.62, 1}}};
  on_every_device([&](Context& context) {
    for (const auto& [name, rule, options, wanted] : cases) {
      SCOPED_TRACE(name);
      const Parameter a(Tensor::full(context, {}, 1));
      const Parameter b(Tensor::full(context, {1}, 1));
      Optimizer optimizer(rule, {{"a", a}, {"b", b}, {"a again", a}}, options);
      for (int step = 0; step < 2; ++step) {
        Tape tape(context);
        tape.backward(3 * tape.use(a) - 4 * tape.use(b));
        optimizer.step();
      }
      EXPECT_TRUE(near({a.value().item(), b.value().item()}, wanted));
      EXPECT_EQ(a.grad().item(), 0);
      EXPECT_TRUE(holds(optimizer.grad_norm(), {}, {options.clip_norm > 0 ? 5.0 : 0.0}));
    }
  });
}

TEST(Optimizer, UpdatesOnlyTheRowsThatAStepUsed) {
  on_every_device([](Context& context) {
    const Parameter table(Tensor::full(context, {3, 1}, 1), Parameter::Updates::by_rows);
    Sgd sgd({{"table", table}}, {.weight_decay = 1});
    for (const int id : {0, 1}) {
      Tape tape(context);
      tape.backward(gather(tape.use(table), ints_of(context, {id})));
      sgd.set_learning_rate(id == 0 ? 0.1 : 0.2);
      sgd.step();
    }
    EXPECT_TRUE(holds(table.value(), {3, 1}, {0.8, 0.6, 1}));
    EXPECT_REFUSED(sgd.set_learning_rate(std::nan("")), "learning rate");
    EXPECT_REFUSED(Adam({{"table", table}}, {.momentum = 1}), "momentum");
  });
}

TEST(Schedule, RisesHoldsAndFalls) {
  const auto factors = [](const Schedule& schedule) {
    Values values;
    for (const double at : {0., 0.1, 0.2, 0.4, 0.6, 1., 1.5}) values.push_back(schedule.factor(at));
    return values;
  };
  using enum Schedule::Decay;
  EXPECT_TRUE(near(factors({}), Values(7, 1)));
  EXPECT_TRUE(near(factors({.decay = linear, .warm_until = 0.2}), {0, 0.5, 1, 0.75, 0.5, 0, 0}));
  EXPECT_TRUE(near(factors({.decay = cosine, .decay_from = 0.4, .floor = 0.2}),
                   {1, 1, 1, 1, 0.8, 0.2, 0.2}));
}

/// Every kind of layer, wide enough that the CPU shares the work among its threads.
class Model {
 public:
  Model(Context& context, Form form)
      : embed_(context, 50, 32),
        lstm_(context, {.input = 32,
                        .hidden = 32,
                        .layers = 2,
                        .bidirectional = true,
                        .dropout = 0.2,
                        .recurrent_dropout = 0.2,
                        .bptt = 5,
                        .form = form}),
        tags_(context, {.input = 64, .hidden = {32}, .output = 5, .dropout = 0.1}),
        intent_(context, 64, 5),
        crf_(context, 5),
        adam_(parameters(embed_, lstm_, tags_, intent_, crf_),
              {.learning_rate = 0.01, .weight_decay = 0.01, .clip_norm = 1}) {}

  Var loss(Tape& tape, const Ragged& ids) const {
    const Sequence states = lstm_(embed_(tape, ids));
    const Var scores = intent_(max_pool(states));
    const Tensor zeros = Tensor::zeros(tape.context(), scores.shape());
    return crf_.loss(tags_(states), ids.data) + binary_cross_entropy(scores, zeros) +
           cross_entropy(scores, max(zeros, -1).index);
  }

  /// A whole step, from the host's arrays on, for 16 sequences whose lengths depend on `variant`.
  double train(Context& context, int variant) {
    const Scope scope(context);
    std::array<int, 16> lengths{};
    for (int i = 0; i < 16; ++i) lengths[i] = (i * 5 + variant) % 13;
    const Layout layout = packer_.arrange(context, lengths);
    ids_.resize(layout.rows());
    for (Index row = 0; row < layout.rows(); ++row) ids_[row] = packer_.packing().position[row] % 5;
    const Ragged ids{ints_of(context, ids_), layout};
    const Tensor total = Tensor::empty(context, {});
    adam_.set_learning_rate(0.01);
    context.replay(variant, [&] {
      Tape tape(context);
      const Var value = loss(tape, ids);
      tape.backward(value);
      adam_.step();
      total.assign(value.value());
    });
    return total.item();
  }

 private:
  Embedding embed_;
  Lstm lstm_;
  Mlp tags_;
  Linear intent_;
  Crf crf_;
  Adam adam_;
  Packer packer_;
  std::vector<int> ids_;
};

TEST(Training, AWarmStepAllocatesNothing) {
  for (const Form form : {Form::fused, Form::stepwise}) {
    for (const int threads : {1, 2}) {
      Context context(Device::cpu({.threads = threads}));
      Model model(context, form);
      const auto allocations_in_an_epoch = [&] {
        const std::int64_t before = allocations_so_far();
        for (int variant = 0; variant < 3; ++variant) model.train(context, variant);
        return allocations_so_far() - before;
      };
      EXPECT_GT(allocations_in_an_epoch(), 0);
      EXPECT_EQ(allocations_in_an_epoch(), 0) << threads << " threads";
    }
  }
}

/// What `work` returns on each of several threads that run at once, each with its own context.
std::vector<Values> on_threads(int count, const Device& device,
                               const std::function<Values(Context&)>& work) {
  std::vector<Values> results(count);
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (Values& result : results) {
    threads.emplace_back([&] {
      Context context(device);
      result = work(context);
    });
  }
  for (std::thread& thread : threads) thread.join();
  return results;
}

TEST(Threads, PredictWithOneModelAsOneThreadDoes) {
  Context owner(Device::cpu({.threads = 2}));
  const Model model(owner, Form::fused);
  const auto predict = [&](Context& context) {
    Values losses;
    for (int length = 1; length < 12; ++length) {
      Tape tape(context, Mode::predict);
      const Ragged ids = Ragged::from(context, std::vector(16, std::vector(length, length % 5)));
      losses.push_back(model.loss(tape, ids).value().item());
    }
    return losses;
  };
  const Values alone = predict(owner);
  for (const Values& losses : on_threads(8, owner.device(), predict)) {
    EXPECT_TRUE(near(losses, alone, 0));
  }
}

TEST(Threads, TrainTheirOwnModelsAsOneThreadDoes) {
  const Device device = Device::cpu({.threads = 2});
  const auto train = [](Context& context) {
    Model model(context, Form::fused);
    Values losses(10);
    for (double& loss : losses) loss = model.train(context, 0);
    return losses;
  };
  const Values alone = on_threads(1, device, train).front();
  EXPECT_LT(alone.back(), alone.front());
  for (const Values& losses : on_threads(4, device, train)) EXPECT_TRUE(near(losses, alone, 0));
}

}  // namespace
}  // namespace reel
