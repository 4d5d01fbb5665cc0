#pragma once

#include <reel/tasks/data/example.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "data/contents.h"
#include "data/text_file.h"

// What the formats that tag word by word have in common.

namespace reel {

struct Tag {
  std::string_view text;
  int line = 0;
};

enum class TagScheme {
  chunks,         ///< BIO and its relatives
  strict_chunks,  ///< the same, but only B, S or U starts a span
  plain,          ///< such as parts of speech: each word is a span, unless its tag is `O`
};

/// Chunks if any of a file's tags has a prefix such as `B-`. Then all must, or this throws.
TagScheme tag_scheme(const TextFile& file, std::span<const Tag> tags, const ReadOptions& options);

std::vector<std::string_view> split_words(std::string_view text);

void check_word_count(std::size_t words, const std::string& place);

/// The words joined by single spaces. Throws if they are too many.
Example untagged_example(std::span<const std::string_view> words, std::string place);

/// The same, with the spans that one tag a word gives.
Example tagged_example(std::span<const std::string_view> words, std::span<const Tag> tags,
                       TagScheme scheme, std::string place);

/// `label` with an underscore for each run of white space.
std::string one_word(std::string_view label, std::string_view place, NoteCounts& losses);

/// A BIO tag for each of the example's words.
std::vector<std::string> word_tags(const Example& example, NoteCounts& losses);

}  // namespace reel
