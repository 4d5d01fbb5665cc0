// One to many: from one number, an LSTM counts down to 0. The number only sets its first state.

#include <reel/layers/embedding.h>
#include <reel/layers/linear.h>
#include <reel/layers/losses.h>
#include <reel/layers/optimizer.h>
#include <reel/layers/recurrent.h>

int main() {
  constexpr int kNumbers = 10, kStart = kNumbers, kWidth = 32;
  reel::Context context(reel::Device::cpu(), {.seed = 1});
  const reel::Embedding first_state(context, kNumbers, kWidth, {.deviation = 1});
  const reel::Embedding embed(context, kNumbers + 1, kWidth);
  const reel::Lstm lstm(context, {.input = kWidth, .hidden = kWidth});
  const reel::Linear out(context, kWidth, kNumbers);
  reel::Adam adam(reel::parameters(first_state, embed, lstm, out), {.learning_rate = 0.02});

  // The scores of what follows each item of `said`.
  const auto scores = [&](reel::Tape& tape, int number, const std::vector<int>& said) {
    const reel::Var c = first_state(tape, reel::Tensor::from(context, {1, 1}, std::vector{number}));
    return out(lstm.run(embed(tape, reel::Ragged::from(context, {said})), {.c = c}).output);
  };

  // In training, each input is the right answer to the step before.
  for (int step = 0; step < 500; ++step) {
    const int number = step % kNumbers;
    std::vector<int> said = {kStart};
    for (int next = number; next >= 0; --next) said.push_back(next);
    reel::Tape tape(context);
    const auto answers = reel::Ragged::from(context, {{said.begin() + 1, said.end()}});
    said.pop_back();
    tape.backward(cross_entropy(scores(tape, number, said).data, answers.data));
    adam.step();
  }

  // In use, it is the network's own.
  std::vector<int> said = {kStart};
  while (said.back() != 0 && said.size() <= kNumbers) {
    reel::Tape tape(context, reel::Mode::predict);
    said.push_back(static_cast<int>(max(scores(tape, 5, said).last().value(), -1).index.item()));
    fmt::print("{}\n", said.back());
  }
  return said == std::vector{kStart, 5, 4, 3, 2, 1, 0} ? 0 : 1;
}
