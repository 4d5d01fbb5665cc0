#pragma once

#include <reel/tasks/data/corpus.h>
#include <reel/tasks/lm/text_model.h>

namespace reel {

/// Calls `visit` with each token of the text. A line end is "\n". A word has a space in front,
/// unless it clings to the token before, so that tokens can be joined again.
void for_each_token(std::string_view text, Unit unit, FunctionRef<std::string_view> visit);

/// The tokens that a model of running text knows. kSentenceEnd is the line end.
struct Alphabet {
  Unit unit;
  Vocabulary tokens;

  /// The commonest of a text's. A long text's rarest are left out, and teach the model to expect
  /// unknown ones.
  static Alphabet learn(std::string_view text, Unit unit);

  int id_of(std::string_view token) const;
  std::string_view text_of(int id) const;
  /// It starts with a line end, so that the text's first token has one before it too.
  WordIds encode(std::string_view text) const;
};

}  // namespace reel
