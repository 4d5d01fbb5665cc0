#include "nlu/batch.h"

#include "train/batches.h"

namespace reel {

std::uint64_t Batch::key() const {
  return key_of(
      {words.layout.rows(), words.layout.steps(), words.layout.batch(), words.ids.count()});
}

Layout Batcher::arrange(Context& context, const Sentences& all, std::span<const int> chosen) {
  lengths_.clear();
  for (const int i : chosen) lengths_.push_back(all.sentences[i].length);
  const Layout layout = packer_.arrange(context, lengths_);
  words_.clear();
  for (Index row = 0; row < packing().used_rows(); ++row) {
    const Sentence& sentence = all.sentences[chosen[packing().sequence[row]]];
    words_.push_back(&all.words[sentence.first + packing().position[row]]);
  }
  return layout;
}

Batch Batcher::upload(Context& context, const Sentences& all, std::span<const int> chosen) {
  intents_.clear();
  for (const int i : chosen) {
    const int intent = all.sentences[i].intent;
    if (all.set_size == 0) {
      intents_.push_back(intent);
      continue;
    }
    intents_.insert(intents_.end(), all.set_size, intent == kNone ? kNone : 0);
    if (intent == kNone) continue;
    for (const int member : all.sets[intent]) intents_.end()[member - all.set_size] = 1;
  }
  const Layout layout = arrange(context, all, chosen);

  tags_.clear();
  ids_.clear();
  starts_.assign(1, 0);
  for (const Word* word : words_) {
    tags_.push_back(word->tag);
    all.append_ids(*word, ids_);
    starts_.push_back(static_cast<int>(ids_.size()));
  }
  tags_.resize(layout.rows(), kNone);

  const auto put = [&](const std::vector<int>& values) {
    return Tensor::from(context, {std::ssize(values)}, values);
  };
  return {RaggedBags::upload(context, layout, ids_, starts_), put(tags_),
          all.set_size == 0 ? put(intents_)
                            : Tensor::from(context, {std::ssize(chosen), all.set_size}, intents_)};
}

std::vector<std::vector<int>> batches_in_order(const Sentences& all) {
  constexpr int kRows = 512;
  std::vector<std::vector<int>> batches;
  int rows = kRows;
  for (int i = 0; i < std::ssize(all.sentences); ++i) {
    if (rows >= kRows) {
      batches.emplace_back();
      rows = 0;
    }
    batches.back().push_back(i);
    rows += std::max(1, all.sentences[i].length);
  }
  return batches;
}

}  // namespace reel
