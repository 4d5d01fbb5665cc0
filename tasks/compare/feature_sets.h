#pragma once

#include <cstdint>
#include <functional>

#include "compare/sentence.h"

namespace reel {

/// A sparse vector, to append to. An id may come more than once.
struct SparseFeatures {
  void add(std::uint64_t key, float value) {
    constexpr std::uint64_t kMixer = 0x9e3779b97f4a7c15;
    ids.push_back(static_cast<int>(key * kMixer >> (64 - bits)));
    values.push_back(value);
  }

  int bits = 30;  ///< of an id, which is a hash
  std::vector<int> ids;
  std::vector<float> values;
};

struct FeatureSet {
  std::string name;
  bool needs_tags;
  std::function<void(const AnalysedSentence&, SparseFeatures&)> extract;
};

/// Those of Zhu (2001), and the trigram's own score as a control.
std::vector<FeatureSet> feature_sets();

}  // namespace reel
