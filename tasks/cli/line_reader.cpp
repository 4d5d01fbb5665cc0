#include "cli/line_reader.h"

#include <reel/kernels/error.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

namespace reel::cli {

std::vector<std::string> LineReader::next_lines() {
  std::vector<std::string> lines;
  std::array<char, 1 << 16> buffer;  // NOLINT(*-member-init): written before read
  while (lines.empty() && !ended_) {
    const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size());
    if (count < 0)
      throw Error("cannot read standard input: {}", std::generic_category().message(errno));
    const std::string_view bytes(buffer.data(), count);
    has_line_feeds_ = has_line_feeds_ || bytes.contains('\n');
    for (const char c : bytes) {
      const bool ends_line = c == '\n' || (c == '\r' && !has_line_feeds_);
      if (std::exchange(ended_by_return_, ends_line && c == '\r') && c == '\n') continue;
      if (ends_line) {
        end_line(lines);
      } else if (line_.size() <= kMaxLineBytes) {
        line_ += c;
      }
    }
    ended_ = count == 0;
    if (ended_ && !line_.empty()) end_line(lines);
  }
  return lines;
}

void LineReader::end_line(std::vector<std::string>& lines) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (std::exchange(first_line_, false) && line_.starts_with(kByteOrderMark) &&
      line_.size() <= kMaxLineBytes) {
    line_.erase(0, kByteOrderMark.size());
  }
  if (line_.ends_with('\r') && line_.size() <= kMaxLineBytes) line_.pop_back();
  lines.push_back(std::exchange(line_, {}));
}

}  // namespace reel::cli
