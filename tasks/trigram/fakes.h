#pragma once

#include <reel/tasks/ngram/sampler.h>
#include <reel/tasks/train/task.h>

#include <functional>
#include <unordered_set>

namespace reel {

struct SentenceHash {
  std::size_t operator()(const WordIds& sentence) const {
    const std::string_view bytes(reinterpret_cast<const char*>(sentence.data()),
                                 sentence.size() * sizeof(int));
    return std::hash<std::string_view>{}(bytes);
  }
};

using SentenceSet = std::unordered_set<WordIds, SentenceHash>;

/// For each real sentence, a drawn one of its length that has no unknown word and that `is_new`
/// passes. It is empty where the model will not give one.
std::vector<WordIds> draw_fakes(const NgramSampler& sampler, std::span<const WordIds> real,
                                DataRandom& random,
                                const std::function<bool(const WordIds&)>& is_new = {});

/// Differs between data sets whose documents were split in other ways.
std::uint32_t fingerprint_of(const NgramModel& trigram);

/// Whether it has from 8 to 60 words, all of which the trigram knows.
bool could_be_fake(const WordIds& sentence, const NgramModel& trigram);

}  // namespace reel
