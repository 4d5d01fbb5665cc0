#include "data/tagged_words.h"

#include <fmt/format.h>
#include <reel/tasks/data/tags.h>
#include <reel/tasks/text/tokenizer.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <utility>

#include "data/limits.h"
#include "data/lines.h"
#include "data/tag_syntax.h"

namespace reel {

TagScheme tag_scheme(const TextFile& file, std::span<const Tag> tags, const ReadOptions& options) {
  for (const Tag& tag : tags) {
    // A spreadsheet's quotes would pass for part of a plain tag.
    if (tag.text.size() > 2 && tag.text.starts_with('"') && tag.text.ends_with('"')) {
      throw Error("{}: bad tag {}: save the file without quotes", file.place(tag.line),
                  excerpt(tag.text));
    }
  }
  const auto is_prefixed = [](const Tag& tag) { return resembles_chunk_prefix(tag.text); };
  const auto is_bare = [](const Tag& tag) {
    return tag.text == "B" || tag.text == "I" || tag.text == kOutside;
  };
  if (std::ranges::none_of(tags, is_prefixed) && !std::ranges::all_of(tags, is_bare))
    return TagScheme::plain;
  for (const Tag& tag : tags) {
    if (!is_chunk_tag(tag.text) || split_words(tag.text).size() > 1) {
      throw Error("{}: bad tag {}: expected O, or a prefix and a label as in B-city and I-city",
                  file.place(tag.line), excerpt(tag.text));
    }
  }
  return options.strict ? TagScheme::strict_chunks : TagScheme::chunks;
}

std::vector<std::string_view> split_words(std::string_view text) {
  const std::vector<Token> tokens = tokenize(text, Splitting::white_space);
  std::vector<std::string_view> words;
  words.reserve(tokens.size());
  for (const Token& token : tokens) words.push_back(token.text);
  return words;
}

void check_word_count(std::size_t words, const std::string& place) {
  if (words > kMaxExampleWords) {
    throw Error("{}: the example has {} words, more than the limit of {}", place, words,
                kMaxExampleWords);
  }
}

Example untagged_example(std::span<const std::string_view> words, std::string place) {
  check_word_count(words.size(), place);
  Example example = {.place = std::move(place)};
  for (const std::string_view word : words) {
    if (!example.text.empty()) example.text += ' ';
    example.text += word;
  }
  return example;
}

Example tagged_example(std::span<const std::string_view> words, std::span<const Tag> tags,
                       TagScheme scheme, std::string place) {
  std::vector<std::string_view> parts;  // a word between tabs may hold white space of its own
  std::vector<int> starts = {0};        // of each word, and of one more
  for (const std::string_view word : words) {
    int end = starts.back();
    for (const Token& part : tokenize(word, Splitting::white_space)) {
      parts.push_back(part.text);
      end += part.end - part.start + 1;
    }
    starts.push_back(end);
  }
  std::vector<std::string> chunk_tags;
  for (const Tag& tag : tags) {
    const bool is_own_span = scheme == TagScheme::plain && tag.text != kOutside;
    chunk_tags.push_back((is_own_span ? "B-" : "") + normalize(tag.text));
  }

  Example example = untagged_example(parts, std::move(place));
  example.tagged = true;
  for (TokenSpan& span : tags_to_spans(chunk_tags, scheme == TagScheme::strict_chunks)) {
    example.spans.push_back({starts[span.first], starts[span.last] - 1, std::move(span.label)});
  }
  return example;
}

std::string one_word(std::string_view label, std::string_view place, NoteCounts& losses) {
  std::string word = fmt::format("{}", fmt::join(split_words(label), "_"));
  if (word != label) losses.add("labels with spaces, which became underscores", place);
  return word;
}

std::vector<std::string> word_tags(const Example& example, NoteCounts& losses) {
  std::vector<Span> spans = example.spans;
  for (Span& span : spans) span.label = one_word(span.label, example.place, losses);
  return spans_to_tags(tokenize(example.text, Splitting::white_space), spans);
}

}  // namespace reel
