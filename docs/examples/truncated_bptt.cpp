// An LSTM reads endless streams of symbols in short pieces, and learns to say the symbol of two
// steps ago. At the start of a piece, only the carried state knows the answer.

#include <reel/layers/embedding.h>
#include <reel/layers/linear.h>
#include <reel/layers/losses.h>
#include <reel/layers/optimizer.h>
#include <reel/layers/recurrent.h>

#include <random>
#include <vector>

namespace {

constexpr int kSymbols = 4;
constexpr int kStreams = 16;
constexpr int kPiece = 6;

using Streams = std::vector<std::vector<int>>;

/// Replaces `symbols` with each stream's next piece, and returns what should be said at each step.
Streams advance(Streams& symbols, std::mt19937& random) {
  Streams answers;
  for (std::vector<int>& stream : symbols) {
    for (int t = 0; t < kPiece; ++t) stream.push_back(static_cast<int>(random() % kSymbols));
    answers.emplace_back(stream.end() - kPiece - 2, stream.end() - 2);
    stream.erase(stream.begin(), stream.end() - kPiece);
  }
  return answers;
}

}  // namespace

int main() {
  reel::Context context(reel::Device::cpu(), {.seed = 1});
  reel::Embedding embed(context, kSymbols, 8, {.deviation = 1});
  reel::Lstm lstm(context, {.input = 8, .hidden = 32});
  reel::Linear out(context, 32, kSymbols);
  reel::Adam adam(reel::parameters(embed, lstm, out), {.learning_rate = 0.01, .clip_norm = 1});

  std::mt19937 random(1);
  Streams symbols(kStreams, std::vector(kPiece, reel::kNone));
  double last_loss = 0;
  reel::CarriedState carried(context, lstm, kStreams);  // zeros at first
  for (int piece = 0; piece <= 300; ++piece) {
    reel::Tape tape(context);
    const auto answers = reel::Ragged::from(context, advance(symbols, random));
    const auto ids = reel::Ragged::from(context, symbols);
    const reel::RecurrentResult result = lstm.run(embed(tape, ids), carried.on(tape));
    const reel::Var loss = cross_entropy(out(result.output).data, answers.data);
    tape.backward(loss);
    adam.step();
    carried.keep(result.state);  // the values go on, and the gradients stop
    last_loss = loss.value().item();
    if (piece % 100 == 0) fmt::print("piece {:3}: loss {:.3f}\n", piece, last_loss);
  }
  // Without the carried state, two answers in six would be guesses: a loss of ln(4) / 3 = 0.46.
  return last_loss < 0.1 ? 0 : 1;
}
