// fastText: an example a line, with words such as `__label__x` anywhere in it.

#include <reel/tasks/text/unicode.h>

#include <algorithm>

#include "data/format.h"
#include "data/lines.h"
#include "data/tagged_words.h"

namespace reel {
namespace {

constexpr std::string_view kPrefix = "__label__";

bool is_label(std::string_view word) { return word.starts_with(kPrefix); }
bool has_label(std::string_view text) { return std::ranges::any_of(split_words(text), is_label); }

Contents read_fasttext(const TextFile& file, const ReadOptions& options) {
  Contents contents;
  for (const Line& line : filled_lines(file)) {
    const std::string place = file.place(line.number);
    std::vector<std::string_view> words;
    std::vector<std::string> intents;
    for (const std::string_view word : split_words(line.text)) {
      if (word == kPrefix) throw Error("{}: {} has no name after it", place, kPrefix);
      if (is_label(word)) {
        intents.push_back(normalize(word.substr(kPrefix.size())));
      } else {
        words.push_back(word);
      }
    }
    if (intents.empty() && !options.multi_label) throw Error("{}: has no {}", place, kPrefix);
    Example example = untagged_example(words, place);
    example.intents = std::move(intents);
    example.has_intent_set = options.multi_label;
    contents.add(std::move(example));
  }
  return contents;
}

Output write_fasttext(Dataset& data, NoteCounts& losses) {
  std::string bytes;
  std::erase_if(data.examples, [&](const Example& example) {
    if (has_label(example.text)) {
      losses.add("examples with __label__ in their text, left out", example.place);
      return true;
    }
    for (const std::string& intent : example.intents) {
      bytes += fmt::format("{}{} ", kPrefix, one_word(intent, example.place, losses));
    }
    bytes += example.text + '\n';
    return false;
  });
  return {{.bytes = std::move(bytes)}};
}

bool has_fasttext_content(const TextFile& file, const ReadOptions& /*options*/) {
  const std::vector<Line> lines = opening_lines(file);
  const auto labelled = std::ranges::count_if(lines, has_label, &Line::text);
  return labelled > 0 && 2 * labelled >= std::ssize(lines);
}

}  // namespace

Format fasttext_format() {
  return {.name = "fasttext",
          .summary = "lines with __label__x",
          .endings = {".ft", ".fasttext"},
          .matches_content = has_fasttext_content,
          .read = read_fasttext,
          .room = {.intents = Room::Intents::several, .text = Room::Text::words},
          .write = write_fasttext};
}

}  // namespace reel
