#include "lm/sentence_task.h"

#include <reel/layers/losses.h>

#include <algorithm>
#include <numeric>

#include "train/batches.h"

namespace reel {

std::uint64_t SentenceTask::upload(std::span<const int> examples) {
  const Layout& layout = rows_.arrange(context_, examples, lengths_);
  batch_ = upload_sentences(model_, rows_, layout, train_);
  return key_of({layout.rows(), layout.steps(), layout.batch()});
}

double SentenceTask::weigh(std::span<const int> own, std::span<const int> whole) {
  return share_of(own, whole, [&](int i) {  // its known words, and its end
    return std::ssize(train_[i]) - std::ranges::count(train_[i], kUnknownWord) + 1;
  });
}

StepResult SentenceTask::step(Tape& tape) {
  const auto [forward, backward] = model_.losses(model_.read(tape, batch_).output, batch_);
  return {sum(forward + backward) / tape.constant(2 * count_labelled(batch_.labels[0]))};
}

std::optional<Evaluation> SentenceTask::validate() {
  if (dev_.empty()) return std::nullopt;
  double total = 0;
  double words = 0;
  for (const auto& [forward, backward] : log_probs(model_, context_, dev_)) {
    total = std::accumulate(forward.begin(), forward.end(), total);
    total = std::accumulate(backward.begin(), backward.end(), total);
    words += 2 * static_cast<double>(forward.size());
  }
  return Evaluation{.loss = -total / words};
}

}  // namespace reel
