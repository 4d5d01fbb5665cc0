#include <reel/tasks/score/word_errors.h>
#include <reel/tasks/text/tokenizer.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace reel {

WordErrors word_errors(std::string_view hypothesis, std::string_view reference) {
  const std::string heard = fold(hypothesis);
  const std::string said = fold(reference);
  const std::vector<Token> wanted = tokenize(said, Splitting::white_space);
  std::vector<long> edits(wanted.size() +
                          1);  // from the words so far to each start of the reference
  std::ranges::iota(edits, 0);
  for (const Token& word : tokenize(heard, Splitting::white_space)) {
    long diagonal = edits[0]++;
    for (std::size_t i = 1; i < edits.size(); ++i) {
      const long replaced = diagonal + (word.text == wanted[i - 1].text ? 0 : 1);
      diagonal = std::exchange(edits[i], std::min({replaced, edits[i] + 1, edits[i - 1] + 1}));
    }
  }
  return {edits.back(), std::ssize(wanted)};
}

}  // namespace reel
