#pragma once

#include <filesystem>
#include <string_view>

namespace reel {

/// Writes under a temporary name beside `path`. What stands at `path` is replaced only by
/// `commit`, and then all at once; without it the temporary file is removed.
class AtomicFile {
 public:
  /// Throws if the path cannot be written, so making one is also a way to find that out early.
  explicit AtomicFile(const std::filesystem::path& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  const std::filesystem::path& path() const { return path_; }

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_, target_, temporary_;
  int descriptor_ = -1;
};

}  // namespace reel
