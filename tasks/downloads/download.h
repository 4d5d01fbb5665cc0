#pragma once

#include <filesystem>
#include <functional>

#include "downloads/public_sets.h"

namespace reel::downloads {

struct SetListener {
  std::function<void(const std::string&)> on_note;
  std::function<void(Index, Index)> on_progress;  ///< bytes so far, and in all
};

/// Gets the files that the folder lacks, from GitHub or else from `REEL_DATA_MIRROR`, and leaves
/// the credit beside them. Only a file with the right checksum is written, and none is ever
/// replaced.
void download(const PublicSet& set, const std::filesystem::path& folder,
              const SetListener& listener);

}  // namespace reel::downloads
