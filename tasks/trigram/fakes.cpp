#include "trigram/fakes.h"

#include <reel/tasks/trigram/dataset.h>
#include <zlib.h>

#include <algorithm>

namespace reel {

// Whole sentences are drawn and the unwanted thrown away, so the fakes of each length have exactly
// the model's distribution.
std::vector<WordIds> draw_fakes(const NgramSampler& sampler, std::span<const WordIds> real,
                                DataRandom& random,
                                const std::function<bool(const WordIds&)>& is_new) {
  constexpr Index kMostMissesInARow = 100'000;
  std::vector<std::vector<std::size_t>> waiting(kLongestSentence + 1);  // the real ones, by length
  std::size_t wanted = 0;
  for (std::size_t i = real.size(); i-- > 0;) {
    if (real[i].empty() || real[i].size() > kLongestSentence) continue;
    waiting[real[i].size()].push_back(i);
    ++wanted;
  }
  std::vector<WordIds> fakes(real.size());
  for (Index misses = 0; wanted > 0 && misses < kMostMissesInARow; ++misses) {
    WordIds fake = sampler.sentence(kLongestSentence, random).value_or(WordIds());
    std::vector<std::size_t>& partners = waiting[fake.size()];
    if (partners.empty() || std::ranges::contains(fake, kUnknownWord) || (is_new && !is_new(fake)))
      continue;
    fakes[partners.back()] = std::move(fake);
    partners.pop_back();
    --wanted;
    misses = 0;
  }
  return fakes;
}

std::uint32_t fingerprint_of(const NgramModel& trigram) {
  const std::vector<float>& values = trigram.levels().back().log_probs;
  return crc32_z(0, reinterpret_cast<const Bytef*>(values.data()), values.size() * sizeof(float));
}

bool could_be_fake(const WordIds& sentence, const NgramModel& trigram) {
  return sentence.size() >= kShortestSentence && sentence.size() <= kLongestSentence &&
         std::ranges::all_of(sentence,
                             [&](int word) { return word != kUnknownWord && trigram.knows(word); });
}

}  // namespace reel
