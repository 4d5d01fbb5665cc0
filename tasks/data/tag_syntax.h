#pragma once

#include <string_view>

namespace reel {

/// The tag of a word in no span.
constexpr std::string_view kOutside = "O";

/// Whether `tag` starts as the tags of BIO, BIOES, BMES and BILOU do.
inline bool has_chunk_prefix(std::string_view tag) {
  constexpr std::string_view kPrefixes = "BIESMLU";
  return tag.size() >= 2 && tag[1] == '-' && kPrefixes.contains(tag[0]);
}

/// `O`, or a prefix and a label.
inline bool is_chunk_tag(std::string_view tag) {
  return tag == kOutside || (has_chunk_prefix(tag) && tag.size() > 2);
}

/// Also takes slips such as `b-city`, `B_city` and `city-B`, which are errors rather than plain
/// tags.
inline bool resembles_chunk_prefix(std::string_view tag) {
  return has_chunk_prefix(tag) || tag.starts_with("b-") || tag.starts_with("i-") ||
         tag.starts_with("B_") || tag.starts_with("I_") || tag.ends_with("-B");
}

}  // namespace reel
