#pragma once

#include <reel/tasks/data/read.h>

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "data/text_file.h"

namespace reel {

/// One way to write examples down. To add one, define it in a file of its own, declare it below
/// and list it in `formats()`.
struct Format {
  std::string_view name;     ///< for --format
  std::string_view summary;  ///< for messages

  /// Whether a file's name, given without `.gz`, settles that it has this format.
  bool (*matches_name)(const std::filesystem::path& name) = nullptr;
  /// Whether a file's content does. Optional.
  bool (*matches_content)(const TextFile& file) = nullptr;
  /// For a format that fills a folder: the file to hand to `read`, if `folder` is one. Optional.
  std::optional<std::filesystem::path> (*main_file)(const std::filesystem::path& folder) = nullptr;

  /// `options.warn` is always set.
  std::vector<Example> (*read)(const TextFile& file, const ReadOptions& options) = nullptr;
};

Format seq_format();
Format conll_format();
Format conllu_format();
Format tsv_format();
Format class_file_format();

/// The first that matches a file reads it.
inline std::vector<Format> formats() {
  return {seq_format(), conllu_format(), tsv_format(), conll_format(), class_file_format()};
}

}  // namespace reel
