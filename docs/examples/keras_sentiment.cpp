// The classic sentiment model of Keras's examples.
//
//     example_keras_sentiment NEGATIVE.txt POSITIVE.txt [ENCODING]

#include <reel/layers/embedding.h>
#include <reel/layers/linear.h>
#include <reel/layers/losses.h>
#include <reel/layers/optimizer.h>
#include <reel/layers/recurrent.h>

#include "reviews.h"

int main(int argc, char** argv) try {
  reel::Context context(reel::Device::cpu(), {.seed = 1});
  const Reviews reviews(context, {argv + 1, argv + argc});

  const reel::Embedding embed(context, reviews.words.size(), 128, {.deviation = 0.03});
  const reel::Dropout drop(0.2);
  const reel::Lstm lstm(context,
                        {.input = 128, .hidden = 128, .dropout = 0.2, .recurrent_dropout = 0.2});
  const reel::Linear dense(context, 128, 1);
  const auto score = [&](reel::Tape& tape, const reel::Ragged& ids) {
    return dense(lstm(drop(embed(tape, ids))).last());
  };

  reel::Adam adam(reel::parameters(embed, lstm, dense));
  for (std::size_t step = 0; step < 800; ++step) {
    const auto& [ids, labels] = reviews.train[step % reviews.train.size()];
    reel::Tape tape(context);
    tape.backward(binary_cross_entropy(score(tape, ids), labels));
    adam.step();
  }

  reel::Tape tape(context, reel::Mode::predict);
  const auto& [ids, labels] = reviews.test;
  const reel::Tensor said = greater(sigmoid(score(tape, ids).value()), 0.5);
  const double accuracy = sum(equal(said, labels)).item() / static_cast<double>(labels.count());
  fmt::print("accuracy on the reviews held out: {:.3f}\n", accuracy);
  return accuracy >= 0.7 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
