#include "cli/output.h"

#include <fcntl.h>
#include <reel/kernels/error.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <system_error>

#include "text/controls.h"

namespace reel::cli {
namespace {

bool is_quiet = false;

void write_out(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error("cannot write to standard output: {}", std::generic_category().message(errno));
  }
}

}  // namespace

void prepare_streams() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // open takes the lowest free number. It is opened the wrong way, so that using it fails.
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

void print(std::string_view text) { write_out(printable(text, "\n")); }

void print_exact(std::string_view text) {
  write_out(isatty(STDOUT_FILENO) != 0 ? printable(text, "\n\t") : text);
}

void say(std::string_view line) {
  if (!is_quiet) std::fputs((printable(line) + '\n').c_str(), stderr);
}

void keep_quiet(bool quiet) { is_quiet = quiet; }

std::string printable(std::string_view text, std::string_view allowed) {
  return with_controls_escaped(text, allowed);
}

}  // namespace reel::cli
