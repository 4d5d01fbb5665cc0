#include "text/utf8.h"

#include <reel/kernels/error.h>
#include <utf8proc.h>

namespace reel {
namespace {

/// Has no bytes where the text is invalid.
CodePoint try_decode(std::string_view text, std::size_t at) {
  CodePoint point;
  const auto bytes =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data() + at),
                       static_cast<utf8proc_ssize_t>(text.size() - at), &point.value);
  point.bytes = bytes > 0 ? static_cast<std::size_t>(bytes) : 0;
  return point;
}

bool starts_code_point(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

}  // namespace

CodePoint decode_multibyte(std::string_view text, std::size_t at) {
  const CodePoint point = try_decode(text, at);
  if (point.bytes == 0) throw Error("the text is not valid UTF-8 at byte {}", at + 1);
  return point;
}

std::size_t valid_length(std::string_view text) {
  std::size_t at = 0;
  while (at < text.size()) {
    const bool is_ascii = static_cast<unsigned char>(text[at]) < 0x80;
    const std::size_t bytes = is_ascii ? 1 : try_decode(text, at).bytes;
    if (bytes == 0) break;
    at += bytes;
  }
  return at;
}

bool is_white_space(std::int32_t code_point) {
  if (code_point < 0x80) return code_point == ' ' || (code_point >= '\t' && code_point <= '\r');
  constexpr std::int32_t kNextLine = 0x85;
  const utf8proc_category_t category = utf8proc_category(code_point);
  return code_point == kNextLine || category == UTF8PROC_CATEGORY_ZS ||
         category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
}

std::string_view trim(std::string_view text) {
  while (!text.empty()) {
    const CodePoint first = decode(text, 0);
    if (!is_white_space(first.value)) break;
    text.remove_prefix(first.bytes);
  }
  while (!text.empty()) {
    std::size_t last = text.size() - 1;
    while (last > 0 && !starts_code_point(text[last])) --last;
    if (!is_white_space(decode(text, last).value)) break;
    text = text.substr(0, last);
  }
  return text;
}

}  // namespace reel
