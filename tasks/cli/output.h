#pragma once

#include <string>
#include <string_view>

namespace reel::cli {

/// Makes a closed pipe or a limit on files' size an error of the write, and no signal that kills.
/// A standard stream that is closed stays unusable, but no file can take its number.
void prepare_streams();

/// Writes to standard output, as `printable` lines, and flushes it. Throws if that fails, so that
/// no result is lost unseen.
void print(std::string_view text);

/// For text that is itself the result, which a file or a pipe gets byte for byte.
void print_exact(std::string_view text);

/// One line on standard error.
void say(std::string_view line);

/// Makes `say` do nothing, as on all ranks but the first.
void keep_quiet(bool quiet);

/// Users' text with its control characters escaped, so that it cannot drive the terminal.
std::string printable(std::string_view text, std::string_view allowed = "");

}  // namespace reel::cli
