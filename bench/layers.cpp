// Times layers as layer/NAME: forward plus backward, in real time, and on the CPU with two threads.
// Backward is given a gradient on every output, and finds those of the input and of every weight.

#include <reel/autograd/tape.h>
#include <reel/layers/crf.h>
#include <reel/layers/embedding.h>
#include <reel/layers/mlp.h>
#include <reel/layers/optimizer.h>
#include <reel/layers/recurrent.h>

#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "suites.h"
#include "timing.h"

namespace reel::bench {
namespace {

using Lengths = std::vector<int>;

/// Those of the first 32 training sentences of SNIPS. plan.py has the same.
Lengths tagger_lengths() {
  return {16, 15, 15, 15, 12, 10, 10, 10, 9, 9, 9, 9, 9, 9, 9, 9,
          9,  9,  8,  8,  8,  8,  7,  7,  7, 7, 6, 5, 5, 4, 3, 3};
}

Lengths equal_lengths(int steps, int batch) {
  Lengths lengths(batch, steps);
  return lengths;
}

void time_recurrent(benchmark::State& state, Context& context, Cell cell, const Lengths& lengths,
                    const RecurrentOptions& options) {
  const Recurrent layer(context, cell, options);
  const Layout layout(context, lengths);
  const Tensor x = Tensor::normal(context, {layout.rows(), options.input});
  const Tensor grad = Tensor::normal(context, {layout.rows(), layer.output_width()});
  time_steps(state, context.backend(), [&] {
    Tape tape(context);
    tape.backward(layer({.data = tape.variable(x), .layout = layout}).data, grad);
  });
}

/// Each word is a bag of 12 ids, about what its character n-grams come to.
void embedding_bags(benchmark::State& state, Context& context) {
  constexpr int kIds = 50'000;
  constexpr Index kWidth = 128;
  std::minstd_rand random;
  std::vector<std::vector<std::vector<int>>> sentences;
  for (const int length : tagger_lengths()) {
    for (auto& bag : sentences.emplace_back(length, std::vector<int>(12))) {
      for (int& id : bag) id = static_cast<int>(random() % kIds);
    }
  }
  const Embedding layer(context, kIds, kWidth);
  const RaggedBags bags = RaggedBags::from(context, sentences);
  const Tensor grad = Tensor::normal(context, {bags.layout.rows(), kWidth});
  time_steps(state, context.backend(), [&] {
    Tape tape(context);
    tape.backward(layer(tape, bags).data, grad);
  });
}

void crf(benchmark::State& state, Context& context) {
  constexpr int kTags = 72;  // as in SNIPS
  std::vector<std::vector<int>> paths;
  for (const int length : tagger_lengths()) {
    auto& path = paths.emplace_back(length);
    std::iota(path.begin(), path.end(), 0);
  }
  const Crf layer(context, kTags);
  const Ragged labels = Ragged::from(context, paths);
  const Tensor emissions = Tensor::normal(context, {labels.layout.rows(), kTags});
  time_steps(state, context.backend(), [&] {
    Tape tape(context);
    const Sequence scores{.data = tape.variable(emissions), .layout = labels.layout};
    tape.backward(layer.loss(scores, labels.data));
  });
}

void mlp(benchmark::State& state, Context& context) {
  constexpr Index kRows = 256;
  const MlpOptions options{.input = 384, .hidden = {256}, .output = 72};
  const Mlp layer(context, options);
  const Tensor x = Tensor::normal(context, {kRows, options.input});
  const Tensor grad = Tensor::normal(context, {kRows, options.output});
  time_steps(state, context.backend(), [&] {
    Tape tape(context);
    tape.backward(layer(tape.variable(x)), grad);
  });
}

/// One update of a million weights. A step clears the gradient, so each first copies one in.
void adam(benchmark::State& state, Context& context) {
  const Parameter weights(Tensor::normal(context, {1024, 1024}));
  const Tensor grad = Tensor::normal(context, weights.value().shape());
  Adam optimizer({{.name = "weights", .parameter = weights}});
  time_steps(state, context.backend(), [&] {
    weights.grad().assign(grad);
    optimizer.step();
  });
}

using Body = std::function<void(benchmark::State&, Context&)>;

Body recurrent(Cell cell, const Lengths& lengths, const RecurrentOptions& options) {
  return [=](benchmark::State& state, Context& context) {
    time_recurrent(state, context, cell, lengths, options);
  };
}

}  // namespace

void register_layers(DeviceChoice choice) {
  choice.threads = 2;
  const auto add = [&](const std::string& name, const Body& body) {
    add_benchmark("layer/" + name, benchmark::kMillisecond, [=](benchmark::State& state) {
      Context context(choose_device(choice));
      body(state, context);
    });
  };
  const auto lstm = [](const Lengths& lengths, const RecurrentOptions& options) {
    return recurrent(Cell::lstm, lengths, options);
  };

  // compare.py sets these beside the shapes of the same names in plan.py.
  add("lstm/tagger", lstm(tagger_lengths(), {.input = 128, .hidden = 128, .bidirectional = true}));
  add("lstm/tiny", lstm(equal_lengths(20, 8), {.input = 32, .hidden = 64}));
  add("lstm/keras", lstm(equal_lengths(80, 32), {.input = 128, .hidden = 128}));
  add("lstm/char", lstm(equal_lengths(100, 64), {.input = 64, .hidden = 256}));
  add("lstm/large", lstm(equal_lengths(50, 64), {.input = 512, .hidden = 512}));
  add("rnn/medium",
      recurrent(Cell::rnn_tanh, equal_lengths(50, 32), {.input = 128, .hidden = 128}));
  add("gru/medium", recurrent(Cell::gru, equal_lengths(50, 32), {.input = 128, .hidden = 128}));
  if (is_card(choice)) {
    add("lstm/wide-tagger",
        lstm(tagger_lengths(), {.input = 256, .hidden = 256, .bidirectional = true}));
    add("lstm/huge", lstm(equal_lengths(50, 64), {.input = 1024, .hidden = 1024}));
  }

  add("stepwise-lstm/tagger",
      lstm(tagger_lengths(),
           {.input = 128, .hidden = 128, .bidirectional = true, .form = Form::stepwise}));
  add("embedding/bags", embedding_bags);
  add("crf/tagger", crf);
  add("mlp/window", mlp);
  add("adam/million", adam);
}

}  // namespace reel::bench
