// A tag at each step: is this digit greater than both its neighbours? That needs the digit after it
// too, so the LSTM reads both ways.

#include <reel/layers/embedding.h>
#include <reel/layers/linear.h>
#include <reel/layers/losses.h>
#include <reel/layers/optimizer.h>
#include <reel/layers/recurrent.h>

#include <algorithm>
#include <random>

int main() {
  reel::Context context(reel::Device::cpu(), {.seed = 1});
  const reel::Embedding embed(context, 10, 8, {.deviation = 1});
  const reel::Lstm lstm(context, {.input = 8, .hidden = 16, .bidirectional = true});
  const reel::Linear out(context, lstm.output_width(), 2);
  reel::Adam adam(reel::parameters(embed, lstm, out), {.learning_rate = 0.01});

  std::mt19937 random(1);
  double accuracy = 0;
  for (int step = 0; step <= 400; ++step) {
    std::vector<std::vector<int>> sequences(32);
    std::vector<std::vector<int>> tags;
    for (std::vector<int>& digits : sequences) {
      std::generate_n(std::back_inserter(digits), 3 + random() % 6, [&] { return random() % 10; });
      std::vector<int>& peaks = tags.emplace_back(digits.size());
      for (std::size_t t = 1; t + 1 < digits.size(); ++t) {
        peaks[t] = digits[t] > std::max(digits[t - 1], digits[t + 1]) ? 1 : 0;
      }
    }
    reel::Tape tape(context);
    const reel::Var scores = out(lstm(embed(tape, reel::Ragged::from(context, sequences)))).data;
    const reel::Tensor labels = reel::Ragged::from(context, tags).data;  // in the same rows
    tape.backward(cross_entropy(scores, labels));
    adam.step();

    // Every batch is new, so this is a fair test.
    accuracy = sum(equal(max(scores.value(), -1).index, labels)).item() /
               static_cast<double>(labels.count());
    if (step % 100 == 0) fmt::print("step {:3}: accuracy {:.3f}\n", step, accuracy);
  }
  return accuracy >= 0.95 ? 0 : 1;
}
