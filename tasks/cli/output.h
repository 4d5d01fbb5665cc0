#pragma once

#include <string>
#include <string_view>

namespace reel::cli {

/// Writes to standard output and flushes it. Throws if that fails, so that no result is lost
/// unseen.
void print(std::string_view text);

/// One line on standard error.
void say(std::string_view line);

/// Makes `say` do nothing, as on all ranks but the first.
void keep_quiet(bool quiet);

/// Users' text with its control characters escaped, so that it cannot drive the terminal.
std::string printable(std::string_view text, std::string_view allowed = "");

}  // namespace reel::cli
