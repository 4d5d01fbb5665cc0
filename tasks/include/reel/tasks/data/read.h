#pragma once

#include <reel/tasks/data/example.h>

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace reel {

struct ReadOptions {
  std::string format;              ///< one of `format_names()`; empty to detect it
  std::string encoding = "UTF-8";  ///< any name that iconv knows
  /// CoNLL-U's column, "upos" or "xpos". Empty takes xpos if every word has one.
  std::string tags;
  bool spoken = false;                           ///< whether texts become their `spoken_words`
  std::function<void(const std::string&)> warn;  ///< hears of whatever is passed over
  std::function<void(const std::filesystem::path&)> on_file;  ///< hears of each before it is read
};

/// Reads files and folders in the order given. Every path yields at least one example, or an error
/// that names the cause, the file and the line.
std::vector<Example> read_examples(std::span<const std::filesystem::path> paths,
                                   const ReadOptions& options = {});

std::vector<std::string> format_names();

}  // namespace reel
