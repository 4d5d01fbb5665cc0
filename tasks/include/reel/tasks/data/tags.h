#pragma once

#include <reel/tasks/data/example.h>
#include <reel/tasks/text/tokenizer.h>

#include <span>
#include <string>
#include <vector>

namespace reel {

/// A labelled run of tokens.
struct TokenSpan {
  int first = 0;
  int last = 0;  ///< exclusive
  std::string label;

  bool operator==(const TokenSpan&) const = default;
};

/// One BIO tag a token. A token belongs to the first span that overlaps it, and adjacent spans stay
/// two. Tokens and spans are both in the order of the text.
std::vector<std::string> spans_to_tags(std::span<const Token> tokens, std::span<const Span> spans);

/// Follows conlleval: `I-x` starts a span where it continues none, which also reads IOB1. The E, S,
/// L and U of BIOES and BILOU are understood too. Throws on anything else. If `strict`, such an
/// `I-x` is in no span.
std::vector<TokenSpan> tags_to_spans(std::span<const std::string> bio_tags, bool strict = false);

}  // namespace reel
