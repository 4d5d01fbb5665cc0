// Times layers as layer/NAME: forward plus backward, in real time, and by default with two threads.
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

/// A step's time, and the operations that its mathematics asks for.
struct Timed {
  double seconds;
  Index flops;
};

/// Those of a matrix product and its two gradients, for each row and weight.
constexpr Index kProductFlops = 6;

Index total(const Lengths& lengths) { return std::reduce(lengths.begin(), lengths.end()); }

Lengths equal_lengths(int steps, int batch) {
  Lengths lengths(batch, steps);
  return lengths;
}

Timed time_recurrent(benchmark::State& state, Context& context, Cell cell, const Lengths& lengths,
                     const RecurrentOptions& options) {
  const Recurrent layer(context, cell, options);
  const Layout layout(context, lengths);
  const Tensor x = Tensor::normal(context, {layout.rows(), options.input});
  const Tensor grad = Tensor::normal(context, {layout.rows(), layer.output_width()});
  const double seconds = time_steps(state, context.backend(), [&] {
    Tape tape(context);
    tape.backward(layer({.data = tape.variable(x), .layout = layout}).data, grad);
  });
  const Index weights =
      (options.input + options.hidden) * shape_of(cell).blocks * layer.output_width();
  return {seconds, kProductFlops * total(lengths) * weights};
}

/// Each word is a bag of about as many ids as its character n-grams come to.
Timed embedding_bags(benchmark::State& state, Context& context) {
  constexpr Index kBag = 12;
  constexpr int kIds = 50'000;
  constexpr Index kWidth = 128;
  std::minstd_rand random;
  std::vector<std::vector<std::vector<int>>> sentences;
  for (const int length : tagger_lengths()) {
    for (auto& bag : sentences.emplace_back(length, std::vector<int>(kBag))) {
      for (int& id : bag) id = static_cast<int>(random() % kIds);
    }
  }
  const Embedding layer(context, kIds, kWidth);
  const RaggedBags bags = RaggedBags::from(context, sentences);
  const Tensor grad = Tensor::normal(context, {bags.layout.rows(), kWidth});
  const double seconds = time_steps(state, context.backend(), [&] {
    Tape tape(context);
    tape.backward(layer(tape, bags).data, grad);
  });
  return {seconds, 2 * total(tagger_lengths()) * kBag * kWidth};
}

Timed crf(benchmark::State& state, Context& context) {
  constexpr int kTags = 72;  // as in SNIPS
  std::vector<std::vector<int>> paths;
  for (const int length : tagger_lengths()) {
    auto& path = paths.emplace_back(length);
    std::ranges::iota(path, 0);
  }
  const Crf layer(context, kTags);
  const Ragged labels = Ragged::from(context, paths);
  const Tensor emissions = Tensor::normal(context, {labels.layout.rows(), kTags});
  const double seconds = time_steps(state, context.backend(), [&] {
    Tape tape(context);
    const Sequence scores{.data = tape.variable(emissions), .layout = labels.layout};
    tape.backward(layer.loss(scores, labels.data));
  });
  return {seconds, kProductFlops * total(tagger_lengths()) * kTags * kTags};
}

Timed mlp(benchmark::State& state, Context& context) {
  constexpr Index kRows = 256;
  const MlpOptions options{.input = 384, .hidden = {256}, .output = 72};
  const Mlp layer(context, options);
  const Tensor x = Tensor::normal(context, {kRows, options.input});
  const Tensor grad = Tensor::normal(context, {kRows, options.output});
  const double seconds = time_steps(state, context.backend(), [&] {
    Tape tape(context);
    tape.backward(layer(tape.variable(x)), grad);
  });
  return {seconds, kProductFlops * kRows * options.hidden[0] * (options.input + options.output)};
}

/// One update of a million weights. A step clears the gradient, so each first copies one in.
Timed adam(benchmark::State& state, Context& context) {
  constexpr Index kSide = 1024;
  constexpr Index kFlopsAWeight = 15;
  const Parameter weights(Tensor::normal(context, {kSide, kSide}));
  const Tensor grad = Tensor::normal(context, weights.value().shape());
  Adam optimizer({{.name = "weights", .parameter = weights}});
  const double seconds = time_steps(state, context.backend(), [&] {
    weights.grad().assign(grad);
    optimizer.step();
  });
  return {seconds, kFlopsAWeight * kSide * kSide};
}

using Body = std::function<Timed(benchmark::State&, Context&)>;

Body recurrent(Cell cell, const Lengths& lengths, const RecurrentOptions& options) {
  return [=](benchmark::State& state, Context& context) {
    return time_recurrent(state, context, cell, lengths, options);
  };
}

}  // namespace

void register_layers(const Subject& subject) {
  const auto add = [&](const std::string& name, const Body& body) {
    add_benchmark("layer/" + name, benchmark::kMillisecond, [=](benchmark::State& state) {
      const double peak = subject.roofline->peak();
      Context context(subject.device);
      const auto [seconds, flops] = body(state, context);
      const double rate = static_cast<double>(flops) / seconds;
      state.counters["GFLOP/s"] = rate / 1e9;
      state.counters["peak%"] = 100 * rate / peak;
    })->UseRealTime();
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
  if (subject.is_card) {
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
