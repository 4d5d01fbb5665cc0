// Encoder-decoder: one LSTM reads four digits, and from its last state another writes them sorted.

#include <reel/layers/embedding.h>
#include <reel/layers/linear.h>
#include <reel/layers/losses.h>
#include <reel/layers/optimizer.h>
#include <reel/layers/recurrent.h>

#include <algorithm>
#include <random>

int main() {
  using Sequences = std::vector<std::vector<int>>;
  constexpr int kDigits = 10, kStart = kDigits, kLength = 4, kWidth = 48;
  reel::Context context(reel::Device::cpu(), {.seed = 1});
  const reel::Embedding embed(context, kDigits + 1, kWidth, {.deviation = 1});
  const reel::Lstm encoder(context, {.input = kWidth, .hidden = kWidth});
  const reel::Lstm decoder(context, {.input = kWidth, .hidden = kWidth});
  const reel::Linear out(context, kWidth, kDigits);
  reel::Adam adam(reel::parameters(embed, encoder, decoder, out), {.learning_rate = 0.005});
  const auto vectors = [&](reel::Tape& tape, const Sequences& ids) {
    return embed(tape, reel::Ragged::from(context, ids));
  };

  // In training, the decoder's inputs are the right answers, a step late.
  std::mt19937 random(1);
  for (int step = 0; step < 600; ++step) {
    Sequences given(32, std::vector<int>(kLength));
    Sequences answers;
    Sequences late;
    for (std::vector<int>& digits : given) {
      std::ranges::generate(digits, [&] { return random() % kDigits; });
      std::ranges::sort(answers.emplace_back(digits));
      std::copy_n(answers.back().begin(), kLength - 1,
                  std::back_inserter(late.emplace_back(1, kStart)));
    }
    reel::Tape tape(context);
    const reel::State summary = encoder.run(vectors(tape, given)).state;
    const reel::Sequence scores = out(decoder.run(vectors(tape, late), summary).output);
    tape.backward(cross_entropy(scores.data, reel::Ragged::from(context, answers).data));
    adam.step();
  }

  // In use, it takes one step at a time, and is fed its own answer.
  reel::Tape tape(context, reel::Mode::predict);
  reel::State state = encoder.run(vectors(tape, {{7, 2, 9, 4}})).state;
  std::vector<int> said = {kStart};
  for (int t = 0; t < kLength; ++t) {
    const auto [h, next] = decoder.run(vectors(tape, {{said.back()}}), state);
    state = next;
    said.push_back(static_cast<int>(max(out(h).data.value(), -1).index.item()));
    fmt::print("{}\n", said.back());
  }
  return said == std::vector{kStart, 2, 4, 7, 9} ? 0 : 1;
}
