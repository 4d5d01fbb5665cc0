#include "lm/stream_task.h"

#include "lm/mean_loss.h"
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
      carried_(context, model.recurrent(), streams.own()) {}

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
  return {sum(losses) / (streams_.own() * streams_.piece)};
}

std::optional<Evaluation> StreamTask::validate() {
  if (dev_.empty()) return std::nullopt;
  return Evaluation{.loss = mean_loss(model_, context_, dev_)};
}

}  // namespace reel
