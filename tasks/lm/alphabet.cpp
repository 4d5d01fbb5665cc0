#include "lm/alphabet.h"

#include <reel/tasks/text/tokenizer.h>
#include <reel/tasks/text/unicode.h>

#include <numeric>

#include "lm/word_classes.h"
#include "text/counter.h"
#include "text/utf8.h"

namespace reel {
namespace {

constexpr std::string_view kLineEnd = "\n";
constexpr int kMostTokens = 50'000;
constexpr Index kLongText = 20'000;  // in tokens

void for_each_character(std::string_view line, FunctionRef<std::string_view> visit) {
  while (!line.empty()) {
    const std::size_t size = decode(line, 0).bytes;
    visit(line.substr(0, size));
    line.remove_prefix(size);
  }
}

void for_each_word(std::string_view line, FunctionRef<std::string_view> visit) {
  const std::vector<Token> tokens = tokenize(line, Splitting::words);
  const auto clings = [&](std::size_t i) {
    return i > 0 && i < tokens.size() && tokens[i].start == tokens[i - 1].end;
  };
  const auto is_apostrophe = [&](std::size_t i) {
    return clings(i) && clings(i + 1) && (tokens[i].text == "'" || tokens[i].text == "’") &&
           is_run(tokens[i - 1].text) && is_run(tokens[i + 1].text);
  };
  std::string word;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    word.assign(clings(i) ? 0 : 1, ' ').append(tokens[i].text);
    for (; is_apostrophe(i + 1); i += 2) word.append(tokens[i + 1].text).append(tokens[i + 2].text);
    visit(word);
  }
}

}  // namespace

void for_each_token(std::string_view text, Unit unit, FunctionRef<std::string_view> visit) {
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(kLineEnd), text.size());
    (unit == Unit::word ? for_each_word : for_each_character)(normalize(text.substr(0, end)),
                                                              visit);
    if (end < text.size()) visit(kLineEnd);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

Alphabet Alphabet::learn(std::string_view text, Unit unit) {
  Counter counter;
  for_each_token(text, unit, [&](std::string_view token) {
    if (token != kLineEnd) counter.add(token);
  });
  const auto& [seen, counts] = counter;
  const int least = std::accumulate(counts.begin(), counts.end(), Index{0}) >= kLongText ? 2 : 1;
  Alphabet alphabet{unit, new_word_list()};
  for (const int id : words_by_count(counts)) {
    if (counts[id] >= least && alphabet.tokens.size() < kMostTokens) alphabet.tokens.add(seen[id]);
  }
  return alphabet;
}

int Alphabet::id_of(std::string_view token) const {
  return token == kLineEnd ? kSentenceEnd : std::max(tokens.find(token), kUnknownWord);
}

std::string_view Alphabet::text_of(int id) const {
  return id == kSentenceEnd ? kLineEnd : std::string_view(tokens[id]);
}

WordIds Alphabet::encode(std::string_view text) const {
  WordIds ids = {kSentenceEnd};
  for_each_token(text, unit, [&](std::string_view token) { ids.push_back(id_of(token)); });
  return ids;
}

}  // namespace reel
