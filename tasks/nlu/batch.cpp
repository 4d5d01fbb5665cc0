#include "nlu/batch.h"

#include <ranges>

#include "encoder/vector_cache.h"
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

Tensor Batcher::put_vectors(Context& context, Index rows, Index width, auto&& vectors) {
  floats_.assign(rows * width, 0);
  for (const auto [row, vector] : vectors | std::views::enumerate) {
    if (vector != nullptr) std::copy_n(vector, width, &floats_[row * width]);
  }
  return Tensor::from(context, {rows, width}, floats_);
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
  Batch batch{RaggedBags::upload(context, layout, ids_, starts_), put(tags_),
              all.set_size == 0
                  ? put(intents_)
                  : Tensor::from(context, {std::ssize(chosen), all.set_size}, intents_)};
  if (all.vector_width > 0) {
    batch.text_vectors =
        put_vectors(context, layout.batch(), all.vector_width,
                    chosen | std::views::transform([&](int i) { return all.sentences[i].vector; }));
  }
  if (all.has_word_vectors) {
    batch.word_vectors = put_vectors(context, layout.rows(), all.vector_width,
                                     words_ | std::views::transform(&Word::vector));
  }
  return batch;
}

void attach_vectors(VectorCache& cache, std::span<const std::string_view> texts,
                    Sentences& sentences) {
  cache.add(texts);
  sentences.vector_width = cache.width();
  sentences.has_word_vectors = cache.has_words();
  for (const auto [text, sentence] : std::views::zip(texts, sentences.sentences)) {
    const VectorCache::Vectors& own = cache[text];
    sentence.vector = own.text.data();
    for (Index i = 0; i < sentence.length && cache.has_words(); ++i) {
      sentences.words[sentence.first + i].vector = &own.words[i * cache.width()];
    }
  }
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
