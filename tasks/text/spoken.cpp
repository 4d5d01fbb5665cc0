#include <reel/tasks/text/spoken.h>
#include <reel/tasks/text/tokenizer.h>
#include <reel/tasks/text/unicode.h>

namespace reel {

std::vector<SpokenWord> spoken_words(std::string_view text) {
  const std::vector<Token> tokens = tokenize(text, Splitting::words);
  const auto continues = [&](std::size_t i) {
    return i < tokens.size() && tokens[i].start == tokens[i - 1].end && is_run(tokens[i].text);
  };
  std::vector<SpokenWord> words;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    for (const auto& [mark, count] : {std::pair{"<s>", 3}, {"</s>", 4}}) {
      if (std::string_view(tokens[i].text.begin(), text.end()).starts_with(mark) &&
          i + count <= tokens.size())
        i += count - 1;
    }
    const char kind = shape(tokens[i].text).front();
    if (kind != 'a' && kind != '0') continue;
    const Token& first = tokens[i];
    while (is_run(first.text)) {
      if (continues(i + 1)) {
        ++i;
      } else if (continues(i + 2) && tokens[i + 1].start == tokens[i].end &&
                 fold(tokens[i + 1].text) == "'") {
        i += 2;
      } else {
        break;
      }
    }
    // Folding can bring spaces, as it does to some Arabic ligatures.
    std::string word = fold({first.text.begin(), tokens[i].text.end()});
    std::erase(word, ' ');
    words.push_back({std::move(word), first.start, tokens[i].end});
  }
  return words;
}

}  // namespace reel
