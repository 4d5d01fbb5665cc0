#include "lm/mean_loss.h"

#include <numeric>

namespace reel {

// A long text is cut into streams too, for speed. Each first reads the tokens before its own
// without scoring them, so that its state is what one stream's would be, or all but.
double mean_loss(const LanguageModel& model, Context& context, std::span<const int> text) {
  constexpr int kPiece = 64, kRunUp = 256, kLeastShare = 2048, kMostStreams = 32;
  const Index scored = std::ssize(text) - 1;
  const Index count = std::clamp<Index>(scored / kLeastShare, 1, kMostStreams);
  const Index share = divide_up(scored, count);
  std::vector<int> streams(count);
  std::ranges::iota(streams, 0);
  const std::vector<int> lengths(count, kPiece);

  CarriedState carried(context, model.recurrent(), count);
  RowPacker rows;
  double total = 0;
  for (Index done = 0; done < share + (count > 1 ? kRunUp : 0); done += kPiece) {
    Tape tape(context, Mode::predict);
    const Layout& layout = rows.arrange(context, streams, lengths);
    const auto batch = model.upload(rows, layout, [&](int stream, int row, int shift) {
      const Index first = stream * share;
      const Index at = std::max<Index>(0, first - kRunUp) + done + row;
      const bool wanted = at < std::min(first + share, scored) && (shift == 0 || at >= first);
      return wanted ? text[at + shift] : kNone;
    });
    const RecurrentResult result = model.read(tape, batch, carried.on(tape));
    carried.keep(result.state);
    total += sum(model.losses(result.output, batch).front()).value().item();
  }
  return total / static_cast<double>(scored);
}

}  // namespace reel
