#include "text/controls.h"

#include <fmt/core.h>

#include <algorithm>

#include "text/utf8.h"

namespace reel {
namespace {

/// C0, DEL and C1, and the two code points that XML forbids beside them.
bool is_control(std::int32_t code) {
  return code < ' ' || (code >= 0x7F && code < 0xA0) || code == 0xFFFE || code == 0xFFFF;
}

/// `stand_in(code, is_byte)` gives what to show instead.
std::string without_controls(std::string_view text, std::string_view allowed, auto stand_in) {
  constexpr std::size_t kLongestCodePoint = 4;
  const auto is_plain = [](char byte) { return byte >= ' ' && byte <= '~'; };
  std::string shown;
  shown.reserve(text.size());
  while (true) {
    const std::size_t plain = std::ranges::find_if_not(text, is_plain) - text.begin();
    shown += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) return shown;
    if (valid_length(text.substr(0, kLongestCodePoint)) == 0) {
      shown += stand_in(static_cast<unsigned char>(text.front()), true);
      text.remove_prefix(1);
      continue;
    }
    const auto [code, bytes] = decode(text, 0);
    if (is_control(code) && !allowed.contains(text.front())) {
      shown += stand_in(code, code < ' ');
    } else {
      shown += text.substr(0, bytes);
    }
    text.remove_prefix(bytes);
  }
}

}  // namespace

std::string with_controls_escaped(std::string_view text, std::string_view allowed) {
  return without_controls(text, allowed, [](std::int32_t code, bool is_byte) {
    return is_byte ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
  });
}

std::string with_controls_replaced(std::string_view text, std::string_view allowed) {
  return without_controls(text, allowed,
                          [](std::int32_t /*code*/, bool /*is_byte*/) { return "\uFFFD"; });
}

}  // namespace reel
