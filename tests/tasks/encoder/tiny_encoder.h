#pragma once

#include <filesystem>
#include <string>

namespace reel {

/// Saves the tiny "bert" or "distilbert" of record_encoders.py, as Hugging Face's libraries would.
/// `changes` is a JSON merge patch for its files, by name.
std::filesystem::path write_tiny_encoder(const std::filesystem::path& folder,
                                         const std::string& family = "bert",
                                         const std::string& changes = "{}");

}  // namespace reel
