#pragma once

// What the commands that read examples share.

#include "cli/commands.h"

namespace reel::cli {

/// Shows notes, for the work that comes before training.
ModelListener notes_to_user();

/// Warns of each kind of thing that the format cannot hold.
void write_examples(const Dataset& data, const std::filesystem::path& path,
                    const std::string& format);

}  // namespace reel::cli
