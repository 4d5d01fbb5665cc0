// One to one: an MLP learns XOR, which no single linear layer can.

#include <reel/layers/losses.h>
#include <reel/layers/mlp.h>
#include <reel/layers/optimizer.h>

int main() {
  reel::Context context(reel::Device::reference(), {.seed = 1});
  const auto x = reel::Tensor::from(context, {4, 2}, std::vector<double>{0, 0, 0, 1, 1, 0, 1, 1});
  const auto y = reel::Tensor::from(context, {4, 1}, std::vector<double>{0, 1, 1, 0});

  const reel::Mlp mlp(context, {.input = 2, .hidden = {8}, .output = 1, .activation = reel::tanh});
  reel::Adam adam(mlp.parameters(), {.learning_rate = 0.05});
  for (int step = 0; step < 60; ++step) {
    reel::Tape tape(context);
    const reel::Var loss = binary_cross_entropy(mlp(tape.constant(x)), y);
    tape.backward(loss);
    adam.step();  // also clears the gradients
  }

  reel::Tape tape(context, reel::Mode::predict);
  const reel::Tensor said = sigmoid(mlp(tape.constant(x)).value());
  for (int row = 0; row < 4; ++row) {
    fmt::print("{} xor {}: {:.2f}\n", row / 2, row % 2, said.select(0, row).item());
  }
  return sum(equal(greater(said, 0.5), y)).item() == 4 ? 0 : 1;
}
