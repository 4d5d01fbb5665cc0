#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace reel {

struct CodePoint {
  std::int32_t value = 0;
  std::size_t bytes = 0;
};

/// The code point that starts at byte `at`. Throws on invalid UTF-8.
CodePoint decode_multibyte(std::string_view text, std::size_t at);

/// The same, with ASCII inline because it is nearly all of most texts.
inline CodePoint decode(std::string_view text, std::size_t at) {
  const auto byte = static_cast<unsigned char>(text[at]);
  return byte < 0x80 ? CodePoint{byte, 1} : decode_multibyte(text, at);
}

/// The offset of the first byte that is not valid UTF-8, or `text.size()`.
std::size_t valid_length(std::string_view text);

/// Unicode's White_Space property.
bool is_white_space(std::int32_t code_point);

/// `text` without the white space at its ends.
std::string_view trim(std::string_view text);

}  // namespace reel
