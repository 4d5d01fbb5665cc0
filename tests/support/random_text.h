#pragma once

#include <array>
#include <string>
#include <string_view>

#include "support/dice.h"

namespace reel {

inline std::string utf8_of(int code) {
  if (code < 0x80) return {static_cast<char>(code)};
  std::string bytes;
  int room = 0x3F;  // for the bits that the first byte holds
  for (; code > room; code >>= 6, room >>= 1)
    bytes.insert(0, 1, static_cast<char>(0x80 | (code & 0x3F)));
  return static_cast<char>((~room << 1) | code) + bytes;
}

/// Any code point but a surrogate, most often from the blocks that are hard to split or to quote.
inline std::string random_character(Dice& dice) {
  constexpr std::array<std::array<int, 2>, 18> kBlocks = {{
      {0, 0x7F},
      {' ', '@'},
      {'[', '`'},
      {'a', '~'},
      {0x80, 0x17F},       // controls, the soft hyphen, and letters that fold to two
      {0x300, 0x36F},      // accents
      {0x600, 0x6FF},      // Arabic, where a mark may join what follows
      {0x900, 0x97F},      // Devanagari
      {0xE00, 0xE5B},      // Thai
      {0x1100, 0x11FF},    // the parts of Hangul syllables
      {0x2000, 0x206F},    // spaces, joiners and quotes
      {0x3000, 0x30FF},    // kana
      {0xFB00, 0xFFFF},    // ligatures, variation selectors, the BOM and wide forms
      {0x1F1E6, 0x1F1FF},  // halves of flags
      {0x1F3FB, 0x1F469},  // skin tones and emoji
      {0x200D, 0x200D},    // what joins emoji
      {0, 0xD7FF},
      {0xE000, 0x10FFFF},
  }};
  const auto [first, last] = dice.one_of(kBlocks);
  return utf8_of(dice.between(first, last));
}

/// Random characters, spaces and some of `words`, run together.
inline std::string random_text(Dice& dice, int most_pieces, const auto& words) {
  std::string text;
  for (int pieces = dice.between(1, most_pieces); pieces > 0; --pieces) {
    text += dice.one_in(3) ? std::string(dice.one_of(words)) : random_character(dice);
    if (dice.one_in(3)) text += ' ';
  }
  return text;
}

}  // namespace reel
