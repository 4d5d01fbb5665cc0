#include "lm/stream_task.h"

#include <numeric>

#include "train/batches.h"

namespace reel {

StreamTask::StreamTask(Context& context, const LanguageModel& model, const Streams& streams,
                       std::span<const int> train, std::span<const int> dev)
    : context_(context),
      model_(model),
      streams_(streams),
      train_(train),
      dev_(dev),
      lengths_(round_up(divide_up(std::ssize(train) - 1, streams.piece), streams.count),
               streams.piece),
      carried_(context, model.recurrent(), streams.count) {}

// The text is read as a ring, from a new place each epoch, so that the cuts fall elsewhere.
std::vector<int> StreamTask::begin_epoch(DataRandom& random) {
  start_ = static_cast<Index>(random() % train_.size());
  carried_.clear();
  return lengths_;
}

std::uint64_t StreamTask::upload(std::span<const int> examples) {
  const Index ring = std::ssize(train_) - 1;
  const Layout& layout = rows_.arrange(context_, examples, lengths_);
  batch_ = model_.upload(rows_, layout, [&](int example, int row, int shift) {
    const Index stream = example % streams_.count;
    const Index piece = example / streams_.count;
    const Index at = start_ + stream * ring / streams_.count + piece * streams_.piece + row;
    return train_[at % ring + shift];
  });
  return key_of({layout.rows(), layout.steps(), layout.batch()});
}

StepResult StreamTask::step(Tape& tape) {
  const RecurrentResult result = model_.read(tape, batch_, carried_.on(tape));
  carried_.keep(result.state);
  const Var losses = model_.losses(result.output, batch_).front();
  return {sum(losses) / (streams_.count * streams_.piece)};
}

std::optional<Evaluation> StreamTask::validate() {
  if (dev_.empty()) return std::nullopt;
  return Evaluation{.loss = mean_loss(model_, context_, dev_)};
}

// A long text is cut into streams too, for speed. Each first reads the tokens before its own
// without scoring them, so that its state is what one stream's would be, or all but.
double mean_loss(const LanguageModel& model, Context& context, std::span<const int> text) {
  constexpr int kPiece = 64, kRunUp = 256, kLeastShare = 2048, kMostStreams = 32;
  const Index scored = std::ssize(text) - 1;
  const Index count = std::clamp<Index>(scored / kLeastShare, 1, kMostStreams);
  const Index share = divide_up(scored, count);
  std::vector<int> streams(count);
  std::iota(streams.begin(), streams.end(), 0);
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
