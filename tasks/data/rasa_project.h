#pragma once

#include <filesystem>

// A Rasa project keeps code, models and tests beside its examples.

namespace reel {

bool is_rasa_project(const std::filesystem::path& folder);

/// Whether an entry at the top of a project is one where examples may stand.
bool may_hold_rasa_examples(const std::filesystem::path& entry);

}  // namespace reel
