#pragma once

#include <algorithm>
#include <filesystem>
#include <string>

namespace reel::cli {

/// As a shell must be given it.
inline std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+=.,/:@").contains(static_cast<char>(c));
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string text = "'";
  for (const char c : word) text += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return text + '\'';
}

/// The same for a path, which must not look like an option.
inline std::string shell_path(const std::filesystem::path& path) {
  return shell_word(path.string().starts_with('-') ? "." / path : path);
}

}  // namespace reel::cli
