#pragma once

#include <string>

namespace reel::onnx {

/// reel's tokeniser as regular expressions over code points, so that a caller needs no tables of
/// Unicode's for it. They use only classes, groups and look-ahead, which most languages read alike.
struct TokenPatterns {
  TokenPatterns();

  std::string words, white_space;  ///< match each token of that Splitting
  std::string run;                 ///< matches at the start of a token for which `is_run` holds
  std::string ignorable;           ///< matches each code point that `fold` drops
};

}  // namespace reel::onnx
