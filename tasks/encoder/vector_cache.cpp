#include "encoder/vector_cache.h"

#include <ranges>
#include <unordered_set>

namespace reel {

void VectorCache::add(std::span<const std::string_view> texts) {
  constexpr Index kAtOnce = 1024;
  std::vector<std::string_view> missing;
  std::unordered_set<std::string_view> seen;
  for (const std::string_view text : texts) {
    if (!vectors_.contains(std::string(text)) && seen.insert(text).second) missing.push_back(text);
  }
  for (const auto some : missing | std::views::chunk(kAtOnce)) encode(some);
}

void VectorCache::encode(std::span<const std::string_view> texts) {
  std::vector<std::vector<Token>> words;
  for (const std::string_view text : splitting_ ? texts : texts.first(0))
    words.push_back(tokenize(text, *splitting_));
  const Scope scope(context_);
  const Encodings found = encoder_.encode(context_, texts, words);
  const std::vector<float> of_texts = found.texts.to_vector<float>();
  const std::vector<float> of_words =
      splitting_ ? found.words.to_vector<float>() : std::vector<float>();
  for (Index i = 0, first = 0; i < std::ssize(texts); ++i) {
    Vectors& own = vectors_[std::string(texts[i])];
    own.text.assign_range(std::span(of_texts).subspan(i * width(), width()));
    if (!splitting_) continue;
    own.words.assign_range(std::span(of_words).subspan(first, words[i].size() * width()));
    first += std::ssize(own.words);
  }
}

}  // namespace reel
