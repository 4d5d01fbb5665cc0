// An LSTM learns whether a sequence holds a 0, from 64 examples of which one in six is mislabelled.
// It first learns the rule, and then the mistakes.

#include <reel/layers/embedding.h>
#include <reel/layers/linear.h>
#include <reel/layers/losses.h>
#include <reel/layers/optimizer.h>
#include <reel/layers/recurrent.h>

#include <algorithm>
#include <random>

namespace {

struct Data {
  reel::Ragged ids;
  reel::Tensor labels;
};

Data draw(reel::Context& context, std::mt19937& random, int count) {
  std::vector<std::vector<int>> sequences(count, std::vector<int>(5));
  std::vector<double> labels;
  for (std::vector<int>& digits : sequences) {
    std::ranges::generate(digits, [&] { return random() % 8; });
    const bool mislabelled = random() % 6 == 0;
    labels.push_back(std::ranges::contains(digits, 0) != mislabelled ? 1 : 0);
  }
  return {reel::Ragged::from(context, sequences), reel::Tensor::from(context, {count}, labels)};
}

/// Prints the curves, and returns the last loss on dev.
double train(const char* name, double dropout, double weight_decay) {
  reel::Context context(reel::Device::reference(), {.seed = 1});
  const reel::Embedding embed(context, 8, 8);
  const reel::Lstm lstm(context, {.input = 8, .hidden = 12, .dropout = dropout});
  const reel::Linear out(context, 12, 1);
  reel::Adam adam(reel::parameters(embed, lstm, out),
                  {.learning_rate = 0.01, .weight_decay = weight_decay});
  const auto loss_on = [&](reel::Tape& tape, const Data& data) {
    return binary_cross_entropy(out(lstm(embed(tape, data.ids)).last()), data.labels);
  };

  std::mt19937 random(1);
  const Data training = draw(context, random, 64);
  const Data dev = draw(context, random, 500);
  std::string on_training = fmt::format("{:<12} train", name);
  std::string on_dev = fmt::format("{:<12} dev  ", "");
  double last = 0;
  for (int step = 0; step <= 140; ++step) {
    if (step % 20 == 0) {
      reel::Tape tape(context, reel::Mode::predict);
      on_training += fmt::format("{:6.2f}", loss_on(tape, training).value().item());
      on_dev += fmt::format("{:6.2f}", last = loss_on(tape, dev).value().item());
    }
    reel::Tape tape(context);
    tape.backward(loss_on(tape, training));
    adam.step();
  }
  fmt::print("{}\n{}\n", on_training, on_dev);
  return last;
}

}  // namespace

int main() {
  fmt::print("loss at step      ");
  for (int step = 0; step <= 140; step += 20) fmt::print("{:6}", step);
  fmt::print("\n");
  const double plain = train("plain", 0, 0);
  return train("regularised", 0.3, 1.5) < plain ? 0 : 1;
}
