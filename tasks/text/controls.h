#pragma once

// Characters that would drive a terminal or break a page. The text need not be UTF-8, as a file's
// name need not.

#include <string>
#include <string_view>

namespace reel {

/// With control characters, other than the `allowed` ones, written as `\x1b` or `\u009b`, and bytes
/// that are not UTF-8 as `\xff`. JSON stays JSON of the same meaning, as it holds none of the first
/// or the last kind.
std::string with_controls_escaped(std::string_view text, std::string_view allowed = "");

/// With U+FFFD for each of those.
std::string with_controls_replaced(std::string_view text, std::string_view allowed = "");

}  // namespace reel
