#pragma once

#include <reel/kernels/types.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace reel::downloads {

struct PinnedFile {
  std::string_view path;  ///< the same below its source's folder and below the set's
  Index bytes;
  std::string_view sha256;
};

/// A folder of a GitHub repository, at one commit.
struct PinnedSource {
  std::string_view repository, commit;
  std::string_view folder;  ///< starts with a slash, or is empty
  std::span<const PinnedFile> files;
};

struct PublicSet {
  std::string_view name, title, authors, licence;
  std::vector<PinnedSource> sources;
  std::vector<std::string_view> first_commands;  ///< {0} stands for the set's folder
};

std::vector<PublicSet> public_sets();

/// Lines that say what the set is, who made it, on what terms, and where it lies.
std::string credit_of(const PublicSet& set);

}  // namespace reel::downloads
