#include <reel/kernels/error.h>
#include <reel/tasks/text/tokenizer.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <limits>

#include "text/utf8.h"

namespace reel {
namespace {

/// What a piece of text does to the token before it.
enum class Kind {
  space,   ///< ends it
  letter,  ///< extends a run of letters
  digit,   ///< extends a run of digits
  single,  ///< ends it, and is a whole token
  joiner,  ///< is invisible and leaves it open, as a soft hyphen does
};

/// The least text that is never cut.
struct Piece {
  Kind kind;
  std::size_t bytes;
  int code_points;
};

struct Block {
  std::int32_t first;
  std::int32_t last;
};

/// Scripts that put no space between words. utf8proc has no script property.
constexpr std::array<Block, 15> kUnspacedScripts = {{
    {0x0E00, 0x109F},    // Thai, Lao, Tibetan, Myanmar
    {0x1780, 0x17FF},    // Khmer
    {0x1950, 0x19FF},    // Tai Le, New Tai Lue
    {0x1A20, 0x1AAF},    // Tai Tham
    {0x1B00, 0x1B7F},    // Balinese
    {0x2E80, 0x312F},    // radicals, iteration marks, kana, Bopomofo
    {0x31A0, 0x31FF},    // more Bopomofo and kana
    {0x3400, 0xA4CF},    // Han, Yi
    {0xA980, 0xA9FF},    // Javanese, more Myanmar
    {0xAA60, 0xAADF},    // more Myanmar, Tai Viet
    {0xF900, 0xFAFF},    // compatibility Han
    {0xFF66, 0xFF9F},    // half-width kana
    {0x17000, 0x18D7F},  // Tangut, Khitan
    {0x1AFF0, 0x1B2FF},  // historic kana, Nushu
    {0x20000, 0x3FFFF},  // rare Han
}};

constexpr std::int32_t kSoftHyphen = 0xAD;
constexpr std::int32_t kWordJoiner = 0x2060;
constexpr std::int32_t kKeycap = 0x20E3;  // makes an emoji of a digit

bool is_unspaced(std::int32_t c) {
  return std::any_of(kUnspacedScripts.begin(), kUnspacedScripts.end(),
                     [c](Block block) { return block.first <= c && c <= block.last; });
}

Kind ascii_kind(std::int32_t c) {
  if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')) return Kind::letter;
  if (c >= '0' && c <= '9') return Kind::digit;
  return c <= ' ' || c == 0x7F ? Kind::space : Kind::single;
}

Kind kind_of(std::int32_t c) {
  if (c < 0x80) return ascii_kind(c);
  if (c == kSoftHyphen || c == kWordJoiner) return Kind::joiner;
  const utf8proc_property_t& property = *utf8proc_get_property(c);
  if (property.ignorable || is_white_space(c)) return Kind::space;
  if (property.boundclass == UTF8PROC_BOUNDCLASS_EXTENDED_PICTOGRAPHIC) return Kind::single;
  switch (property.category) {
    case UTF8PROC_CATEGORY_CC: return Kind::space;
    case UTF8PROC_CATEGORY_ND: return Kind::digit;
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LL:
    case UTF8PROC_CATEGORY_LT:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO:
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC: return is_unspaced(c) ? Kind::single : Kind::letter;
    default: return Kind::single;
  }
}

/// The code point at `at`, for splitting at white space alone.
Piece code_point_at(std::string_view text, std::size_t at) {
  const CodePoint point = decode(text, at);
  return {is_white_space(point.value) ? Kind::space : Kind::letter, point.bytes, 1};
}

/// The grapheme cluster at `at`. Its first code point decides its kind, so NFC and NFD agree.
Piece cluster_at(std::string_view text, std::size_t at) {
  CodePoint last = decode(text, at);
  Piece piece = {kind_of(last.value), last.bytes, 1};
  // An accent on a space is visible, and must not vanish with the space.
  if (piece.kind == Kind::space || piece.kind == Kind::joiner) return piece;

  utf8proc_int32_t state = 0;
  while (at + piece.bytes < text.size()) {
    const CodePoint next = decode(text, at + piece.bytes);
    if (last.value < 0x80 && next.value < 0x80) break;
    if (utf8proc_grapheme_break_stateful(last.value, next.value, &state)) break;
    if (is_white_space(next.value)) break;
    if (next.value == kKeycap) piece.kind = Kind::single;
    piece.bytes += next.bytes;
    ++piece.code_points;
    last = next;
  }
  return piece;
}

}  // namespace

std::vector<Token> tokenize(std::string_view text, Splitting splitting) {
  if (text.size() > std::numeric_limits<int>::max()) throw Error("the text is longer than 2 GiB");
  constexpr std::size_t kBytesPerToken = 4;  // a guess that spares most texts a second allocation
  std::vector<Token> tokens;
  tokens.reserve(text.size() / kBytesPerToken + 1);

  Kind previous = Kind::space;
  std::size_t token_at = 0;
  int offset = 0;
  for (std::size_t at = 0; at < text.size();) {
    const Piece piece =
        splitting == Splitting::words ? cluster_at(text, at) : code_point_at(text, at);
    if (piece.kind != Kind::space && piece.kind != Kind::joiner) {
      if (piece.kind != previous || piece.kind == Kind::single) {
        tokens.push_back({.start = offset});
        token_at = at;
      }
      tokens.back().text = text.substr(token_at, at + piece.bytes - token_at);
      tokens.back().end = offset + piece.code_points;
    }
    if (piece.kind != Kind::joiner) previous = piece.kind;
    at += piece.bytes;
    offset += piece.code_points;
  }
  return tokens;
}

bool is_run(std::string_view token) {
  const Kind kind = cluster_at(token, 0).kind;
  return kind == Kind::letter || kind == Kind::digit;
}

}  // namespace reel
