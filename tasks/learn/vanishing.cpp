// How far back a gradient reaches in each cell, and what that lets the cell learn.

#include <reel/layers/linear.h>

#include <cmath>

#include "learn/toys.h"

namespace reel {
namespace {

struct Contender {
  const char* name;
  Cell cell;
  Index memory_span = 0;

  Recurrent layer(Context& context, Index input, Index hidden) const {
    return {context, cell, {.input = input, .hidden = hidden, .memory_span = memory_span}};
  }
};

constexpr std::array<Contender, 4> kContenders = {{{"tanh RNN", Cell::rnn_tanh},
                                                   {"ReLU RNN", Cell::rnn_relu},
                                                   {"LSTM", Cell::lstm},
                                                   {"LSTM, slow gates", Cell::lstm, 100}}};
constexpr int kDistance = 100;

// ---- The gradient, before any training ----

constexpr double kClipNorm = 1;

struct Reach {
  std::vector<double> sizes;  // of dE/dz, by distance from the loss
  double norm;                // of all the weights' gradients
  double clipped_by;          // what clipping multiplies them by
};

Reach reach_of(const Contender& contender, double gain, std::uint64_t seed) {
  constexpr Index kInput = 8, kHidden = 32;
  Context context(Device::reference(), {.seed = seed});
  const Recurrent layer = contender.layer(context, kInput, kHidden).in_form(Form::stepwise);
  const Tensor w = layer.parameters()[1].parameter.value();
  w.assign(w * gain);
  Sgd descent(layer.parameters(), {.learning_rate = 1, .momentum = 0, .clip_norm = kClipNorm});

  Tape tape(context);
  const Sequence x{tape.constant(Tensor::uniform(context, {kDistance + 1, kInput})),
                   Layout(context, {kDistance + 1})};
  tape.backward(mean(layer(x).last()));
  const Trace pass = trace(tape).front();
  const Tensor before = w.clone();
  descent.step();

  Reach reach{.norm = descent.grad_norm().item(),
              .clipped_by = norm(to_grid(w - before)) / norm(pass.w_grad)};
  for (int t = kDistance; t >= 0; --t) reach.sizes.push_back(norm(pass.z.grad[t]));
  return reach;
}

void show_reach(Report& report, const std::string& id, double gain, std::uint64_t seed) {
  Table table{
      id, {"size of dE/dz", "0 back", "10 back", "100 back", "norm", "clipped", "0 back, clipped"}};
  LinePlot free{
      id + "-free", "Without clipping", {"steps back from the loss"}, {"size of dE/dz", true}};
  LinePlot clipped = free;
  clipped.id = id + "-clipped";
  clipped.title = fmt::format("Clipped to a norm of {}", kClipNorm);
  for (const Contender& contender : kContenders) {
    const auto [sizes, norm, factor] = reach_of(contender, gain, seed);
    extend(table.rows.emplace_back(1, contender.name),
           {sizes[0], sizes[10], sizes[kDistance], norm, norm * factor, sizes[0] * factor}, ".0e");
    free.series.push_back({contender.name});
    clipped.series.push_back({contender.name});
    for (int back = 0; back <= kDistance; ++back) {
      free.series.back().points.push_back({static_cast<double>(back), sizes[back]});
      clipped.series.back().points.push_back({static_cast<double>(back), sizes[back] * factor});
    }
  }
  report.add(table);
  report.add(free);
  report.add(clipped);
}

// ---- The memory task ----

constexpr int kKeys = 4, kNoises = 4, kSeeds = 5, kRounds = 16, kUpdatesARound = 25;
constexpr double kSolved = 0.99;

/// The accuracy on new sequences, before training and after each round of it.
std::vector<double> learn_to_recall(const Contender& contender, int distance, const Device& device,
                                    std::uint64_t seed) {
  constexpr Index kHidden = 16;
  Context context(device, {.seed = seed});
  const Recurrent layer = contender.layer(context, kKeys + kNoises, kHidden);
  const Linear out(context, kHidden, kKeys);
  Adam adam(parameters(layer, out), {.learning_rate = 0.01, .clip_norm = kClipNorm});

  std::mt19937 random(seed);
  const auto ask = [&](Tape& tape, int count) {
    std::vector<int> keys(count);
    Symbols sequences;
    for (int& key : keys) {
      auto& symbols = sequences.emplace_back(1, key = below(kKeys, random));
      for (int t = 0; t < distance; ++t) symbols.push_back(kKeys + below(kNoises, random));
    }
    return std::pair(out(layer(one_hot(tape, sequences, kKeys + kNoises)).last()),
                     Tensor::from(context, {count}, keys));
  };
  const auto accuracy = [&] {
    constexpr int kTrials = 200;
    Tape tape(context, Mode::predict);
    const auto [scores, keys] = ask(tape, kTrials);
    return sum(equal(max(scores.value(), -1).index, keys)).item() / kTrials;
  };

  std::vector<double> accuracies = {accuracy()};
  while (std::ssize(accuracies) <= kRounds && accuracies.back() < kSolved) {
    fit(context, adam, kUpdatesARound, [&](Tape& tape) {
      const auto [scores, keys] = ask(tape, 16);
      return cross_entropy(scores, keys);
    });
    accuracies.push_back(accuracy());
  }
  accuracies.resize(kRounds + 1, accuracies.back());
  return accuracies;
}

void show_memory(Report& report, const LessonOptions& options) {
  constexpr int kNear = 3;
  Table table{"memory",
              {fmt::format("of {} seeds", kSeeds), fmt::format("solved at {} steps", kNear),
               fmt::format("solved at {}", kDistance), fmt::format("% right at {}", kDistance)}};
  LinePlot plot{"recall",
                fmt::format("Recall across {} steps, mean of {} seeds", kDistance, kSeeds),
                {"updates"},
                {.label = "% right", .range = Point{0, 100}}};
  for (const Contender& contender : kContenders) {
    Series mean{contender.name, std::vector<Point>(kRounds + 1)};
    double near = 0;
    double far = 0;
    for (std::uint64_t seed = options.seed; seed < options.seed + kSeeds; ++seed) {
      near += learn_to_recall(contender, kNear, options.device, seed).back() >= kSolved ? 1 : 0;
      const std::vector<double> curve = learn_to_recall(contender, kDistance, options.device, seed);
      far += curve.back() >= kSolved ? 1 : 0;
      for (int round = 0; round <= kRounds; ++round) {
        mean.points[round] = {1.0 * round * kUpdatesARound,
                              mean.points[round][1] + 100 * curve[round] / kSeeds};
      }
    }
    extend(table.rows.emplace_back(1, contender.name), {near, far, mean.points.back()[1]}, ".0f");
    plot.series.push_back(std::move(mean));
  }
  report.figure("seeds", kSeeds);
  report.figure("solved_by_rnn", table.rows.front()[2].number.value_or(0));
  report.figure("solved_by_lstm", table.rows.back()[2].number.value_or(0));
  report.add(table);
  report.add(plot);
}

}  // namespace

Report vanishing_lesson(const LessonOptions& options) {
  constexpr double kGain = 5;
  Report report{.title = "Gradients that vanish, and gradients that explode"};
  report.say(
      "On its way back, an RNN's gradient is multiplied at every step by W and by the slope of "
      "the activation. A hundred such factors leave it tiny or huge. An LSTM has a second way "
      "back, along its cell, where the only factor is the forget gate.");
  report.say(
      fmt::format("Each untrained layer below has 32 units and reads random inputs, with a loss at "
                  "the last step. "
                  "\"Norm\" is that of all its weights' gradients, and \"clipped\" is the same "
                  "after clipping at {}.",
                  kClipNorm));

  report.add(Heading{"With the usual starting weights"});
  show_reach(report, "usual", 1, options.seed);
  report.say(
      "The usual LSTM starts by keeping three quarters of its cell at each step, so its gradient "
      "fades too, "
      "though more slowly. The one with slow gates starts by keeping 99%, and writing 1%. Clipping "
      "never makes a gradient larger, so it is no help here.");

  report.add(Heading{fmt::format("With W {} times as large", kGain)});
  show_reach(report, "large", kGain, options.seed);
  report.say(
      "Where the gradient grows on its way back, one update would wreck the weights. Clipping "
      "scales the whole of it down, so the step is safe. But each curve keeps its shape: the "
      "recent steps are still drowned out.");

  report.add(Heading{"A task that needs memory"});
  report.say(
      fmt::format("The first symbol is one of {} keys, and noise follows. At the end the layer "
                  "must name the key; "
                  "guessing gets {}%. Each has 16 units, and up to {} updates to get {}% of new "
                  "sequences right.",
                  kKeys, 100 / kKeys, kRounds * kUpdatesARound, 100 * kSolved));
  show_memory(report, options);
  report.say(
      "The task itself is easy, as the short distance shows. What is hard is to learn it from a "
      "gradient that never arrives. Given far more updates, a tanh RNN sometimes stumbles on it.");
  return report;
}

}  // namespace reel
