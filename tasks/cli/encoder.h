#pragma once

#include <filesystem>
#include <string>

namespace reel::cli {

/// find_encoder, with its progress shown.
std::filesystem::path encoder_folder(const std::string& name);

}  // namespace reel::cli
