#pragma once

// A speech recogniser's best guesses at each utterance, and what was really said.

#include <reel/tasks/data/read.h>

namespace reel {

struct Hypothesis {
  int rank = 0;
  double score = 0;  ///< higher is better
  std::string text;  ///< may be empty
};

struct NbestList {
  std::string id;
  std::vector<Hypothesis> hypotheses;  ///< by rank; at least one
};

/// From lines of `id rank score text`, under an optional header, in the order in which ids first
/// come.
std::vector<NbestList> read_nbest(const std::filesystem::path& path,
                                  const ReadOptions& options = {});

/// From lines of `id text`, the text of each list. Throws if one has none.
std::vector<std::string> read_references(const std::filesystem::path& path,
                                         std::span<const NbestList> lists,
                                         const ReadOptions& options = {});

}  // namespace reel
