#pragma once

#include <reel/kernels/error.h>
#include <reel/tasks/data/read.h>

#include <filesystem>
#include <memory>
#include <string>

namespace reel {

struct TreeNode;

/// A file's whole content, as valid UTF-8 with LF line ends and no BOM.
struct TextFile {
  std::filesystem::path path;
  std::string text;
  mutable std::shared_ptr<const TreeNode> json;  ///< kept by `json_values`; it points back here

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

/// The ending of that name, in small letters.
std::string ending_of(const std::filesystem::path& path);

}  // namespace reel
