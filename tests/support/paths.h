#pragma once

// Where tests find their files. The build's own places serve unless the environment names others,
// as it does in a bundle.

#include <cstdlib>
#include <filesystem>

namespace reel {

inline std::filesystem::path path_in(const char* variable, const char* otherwise) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : otherwise;
}

/// A data file or folder of the repository. bench/bundle/pack must copy it.
inline std::filesystem::path source_path(const std::filesystem::path& relative) {
  return path_in("REEL_SOURCE_DIR", REEL_SOURCE_DIR) / relative;
}

#ifdef REEL_PROGRAM
inline std::filesystem::path program_path() { return path_in("REEL_PROGRAM", REEL_PROGRAM); }
#endif

}  // namespace reel
