// Times layers as layer/NAME: forward plus backward on two threads, in real time. Backward is given
// a gradient on every output, and finds those of the input and of every weight.

#include <benchmark/benchmark.h>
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

namespace reel {
namespace {

using Lengths = std::vector<int>;

/// Those of the first 32 training sentences of SNIPS. torch_peer.py has the same.
Lengths tagger_lengths() {
  return {16, 15, 15, 15, 12, 10, 10, 10, 9, 9, 9, 9, 9, 9, 9, 9,
          9,  9,  8,  8,  8,  8,  7,  7,  7, 7, 6, 5, 5, 4, 3, 3};
}

Lengths equal_lengths(int steps, int batch) {
  Lengths lengths(batch, steps);
  return lengths;
}

void measure(benchmark::State& state, Context& context, FunctionRef<> step) {
  step();  // grows the arenas to their final size
  for ([[maybe_unused]] auto iteration : state) {
    step();
    context.backend().synchronize();
  }
}

void recurrent(benchmark::State& state, Context& context, Cell cell, const Lengths& lengths,
               const RecurrentOptions& options) {
  const Recurrent layer(context, cell, options);
  const Layout layout(context, lengths);
  const Tensor x = Tensor::normal(context, {layout.rows(), options.input});
  const Tensor grad = Tensor::normal(context, {layout.rows(), layer.output_width()});
  measure(state, context, [&] {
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
  measure(state, context, [&] {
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
  measure(state, context, [&] {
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
  measure(state, context, [&] {
    Tape tape(context);
    tape.backward(layer(tape.variable(x)), grad);
  });
}

/// One update of a million weights. A step clears the gradient, so each first copies one in.
void adam(benchmark::State& state, Context& context) {
  const Parameter weights(Tensor::normal(context, {1024, 1024}));
  const Tensor grad = Tensor::normal(context, weights.value().shape());
  Adam optimizer({{.name = "weights", .parameter = weights}});
  measure(state, context, [&] {
    weights.grad().assign(grad);
    optimizer.step();
  });
}

template <class Body>
void add(const std::string& name, const Body& body) {
  const auto run = [body](benchmark::State& state) {
    Context context(Device::cpu({.threads = 2}));
    body(state, context);
  };
  benchmark::RegisterBenchmark(("layer/" + name).c_str(), run)
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

void add(const std::string& name, Cell cell, const Lengths& lengths,
         const RecurrentOptions& options) {
  add(name, [=](benchmark::State& state, Context& context) {
    recurrent(state, context, cell, lengths, options);
  });
}

bool register_layers() {
  // compare.py sets these beside the shapes of the same names in torch_peer.py.
  add("lstm/tagger", Cell::lstm, tagger_lengths(),
      {.input = 128, .hidden = 128, .bidirectional = true});
  add("lstm/tiny", Cell::lstm, equal_lengths(20, 8), {.input = 32, .hidden = 64});
  add("lstm/keras", Cell::lstm, equal_lengths(80, 32), {.input = 128, .hidden = 128});
  add("lstm/char", Cell::lstm, equal_lengths(100, 64), {.input = 64, .hidden = 256});
  add("lstm/large", Cell::lstm, equal_lengths(50, 64), {.input = 512, .hidden = 512});
  add("rnn/medium", Cell::rnn_tanh, equal_lengths(50, 32), {.input = 128, .hidden = 128});

  add("stepwise-lstm/tagger", Cell::lstm, tagger_lengths(),
      {.input = 128, .hidden = 128, .bidirectional = true, .form = Form::stepwise});
  add("embedding/bags", embedding_bags);
  add("crf/tagger", crf);
  add("mlp/window", mlp);
  add("adam/million", adam);
  return true;
}

[[maybe_unused]] const bool kRegistered = register_layers();

}  // namespace
}  // namespace reel
