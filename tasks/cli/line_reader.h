#pragma once

#include <string>
#include <vector>

namespace reel::cli {

/// Reads standard input as lines, ended by LF or CRLF, or by CR in input that has shown no LF. It
/// never waits while it holds a whole line, so a person or a program can send one and wait for its
/// answer.
class LineReader {
 public:
  /// A longer line is cut to one byte more than this, so that it takes no more memory.
  static constexpr std::size_t kMaxLineBytes = std::size_t{1} << 20;

  /// The lines that have arrived: at least one, or none at the end of the input.
  std::vector<std::string> next_lines();

 private:
  void end_line(std::vector<std::string>& lines);

  std::string line_;
  bool first_line_ = true;
  bool has_line_feeds_ = false;
  bool ended_by_return_ = false;
  bool ended_ = false;
};

}  // namespace reel::cli
