#pragma once

#include <filesystem>
#include <vector>

namespace reel {

/// Makes a folder to write in, and those above it. Without `keep`, the ones that it made are
/// removed again if they are empty, so a failed command leaves nothing behind.
class OutputFolder {
 public:
  /// Throws unless files can be written there.
  explicit OutputFolder(const std::filesystem::path& path);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder() { remove_made(); }

  /// Also brings the new folders' names to the disk.
  void keep();

 private:
  void remove_made() noexcept;

  std::vector<std::filesystem::path> made_;  // the deepest first
};

}  // namespace reel
