#pragma once

// What a set of examples is like, before any model has seen it.

#include <reel/tasks/score/scores.h>

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace reel {

/// One text, apart from case and spacing, under two different sets of intents.
struct Conflict {
  struct Side {
    std::vector<std::string> intents;
    std::string place;
  };

  std::string text;  ///< as the second has it
  Side first, second;
};

/// One for each further set of intents that a text has, paired with the text's first.
std::vector<Conflict> find_conflicts(std::span<const Example> examples);

/// One line, with both places.
std::string describe(const Conflict& conflict);

struct DataStats {
  std::size_t examples = 0;  ///< as read, duplicates included
  std::map<std::string, std::size_t> intents, slots;
  double intents_per_example = 0;
  double words_per_example = 0;
  std::size_t duplicates = 0;  ///< examples with the folded text and the intents of an earlier one
  std::vector<Conflict> conflicts;
  std::size_t synonyms = 0, lists = 0, list_entries = 0, patterns = 0;

  // Each is worked out for each intent, and averaged by the intents' counts. Data without intents
  // counts as one.
  double ttr = 0;  ///< distinct words over words
  /// The mean cosine distance of an example's TF-IDF vector from its intent's centroid.
  double semantic_diversity = 0;
};

DataStats stats_of(const Dataset& data);

/// DataStats::semantic_diversity from other vectors: [examples, width], each of length 1.
double semantic_diversity(std::span<const Example> examples, std::span<const float> vectors);

/// Those that are one number each, but for `examples`, under the names of their fields.
std::vector<Figure> figures_of(const DataStats& stats);

}  // namespace reel
