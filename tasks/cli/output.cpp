#include "cli/output.h"

#include <reel/kernels/error.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace reel::cli {
namespace {

bool is_quiet = false;

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error("cannot write to standard output: {}", std::generic_category().message(errno));
  }
}

void say(std::string_view line) {
  if (!is_quiet) std::fputs((printable(line) + '\n').c_str(), stderr);
}

void keep_quiet(bool quiet) { is_quiet = quiet; }

std::string printable(std::string_view text, std::string_view allowed) {
  std::string shown;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_control = (byte < 0x20 || byte == 0x7f) && !allowed.contains(c);
    shown += is_control ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return shown;
}

}  // namespace reel::cli
