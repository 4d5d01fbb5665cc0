#pragma once

#include <reel/kernels/error.h>
#include <reel/tasks/data/read.h>

#include <filesystem>
#include <string>

namespace reel {

/// A file's whole content, as valid UTF-8 with LF line ends and no BOM.
struct TextFile {
  std::filesystem::path path;
  std::string text;

  /// "file:line", for messages.
  std::string place(int line) const;
};

/// Thrown for a binary file, which a folder's reader passes over.
class BinaryFile : public Error {
 public:
  using Error::Error;
};

/// The one place where bytes, gzipped or not, become text. It reads once, so a pipe works too.
TextFile read_text_file(const std::filesystem::path& path, const ReadOptions& options);

/// The name that says what a file holds: its own, without `.gz`.
std::filesystem::path plain_name(const std::filesystem::path& path);

}  // namespace reel
