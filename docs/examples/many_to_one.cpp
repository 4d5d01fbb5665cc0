// Many to one: an LSTM learns whether word 0 comes before word 1, which no bag of words can tell.

#include <reel/layers/embedding.h>
#include <reel/layers/linear.h>
#include <reel/layers/losses.h>
#include <reel/layers/optimizer.h>
#include <reel/layers/recurrent.h>

#include <algorithm>
#include <random>
#include <vector>

namespace {

constexpr int kWords = 10;

struct Batch {
  reel::Ragged ids;
  reel::Tensor labels;
};

/// Sequences of 2 to 8 words, in which words 0 and 1 each occur once.
Batch make_batch(reel::Context& context, std::mt19937& random, int size) {
  std::vector<std::vector<int>> sequences(size);
  std::vector<float> labels;
  for (std::vector<int>& words : sequences) {
    words = {0, 1};
    std::generate_n(std::back_inserter(words), random() % 7,
                    [&] { return 2 + static_cast<int>(random() % (kWords - 2)); });
    std::ranges::shuffle(words, random);
    labels.push_back(std::ranges::find(words, 0) < std::ranges::find(words, 1) ? 1 : 0);
  }
  return {reel::Ragged::from(context, sequences), reel::Tensor::from(context, {size}, labels)};
}

}  // namespace

int main() {
  reel::Context context(reel::Device::cpu(), {.seed = 1});
  reel::Embedding embed(context, kWords, 32);
  reel::Lstm lstm(context, {.input = 32, .hidden = 32, .dropout = 0.2, .recurrent_dropout = 0.2});
  reel::Linear out(context, 32, 1);
  reel::Adam adam(reel::parameters(embed, lstm, out));

  std::mt19937 random(1);
  for (int step = 0; step < 400; ++step) {
    reel::Tape tape(context);
    const Batch batch = make_batch(context, random, 16);
    auto loss = binary_cross_entropy(out(lstm(embed(tape, batch.ids)).last()), batch.labels);
    tape.backward(loss);
    adam.step();  // also clears the gradients
    if (step % 100 == 0) fmt::print("step {:3}: loss {:.3f}\n", step, loss.value().item());
  }

  reel::Tape tape(context, reel::Mode::predict);
  const Batch test = make_batch(context, random, 200);
  const reel::Tensor scores = out(lstm(embed(tape, test.ids)).last()).value().reshape({200});
  const double accuracy = sum(equal(greater(scores, 0), test.labels)).item() / 200;
  fmt::print("accuracy on new sequences: {:.3f}\n", accuracy);
  return accuracy >= 0.95 ? 0 : 1;
}
