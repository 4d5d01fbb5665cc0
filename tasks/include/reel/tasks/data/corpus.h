#pragma once

// Running text, as language models learn from it.

#include <reel/tasks/data/read.h>
#include <reel/tasks/text/spoken.h>
#include <reel/tasks/text/vocabulary.h>

namespace reel {

/// A sentence, as the numbers of its words, without marks for its start and end.
using WordIds = std::vector<int>;
using Document = std::vector<WordIds>;

// Every language model's vocabulary starts with these.
inline constexpr int kUnknownWord = 0, kSentenceStart = 1, kSentenceEnd = 2;
inline Vocabulary new_word_list() { return Vocabulary({"<unk>", "<s>", "</s>"}); }

/// Reads files and folders of "sentences", a line each, or of "prose"; `options.format` may say
/// which. A blank line or a new file starts a document. The words are `spoken_words`, and new ones
/// are added to `words`.
std::vector<Document> read_corpus(std::span<const std::filesystem::path> paths, Vocabulary& words,
                                  const ReadOptions& options = {});

/// The files' and folders' text as it stands, end to end. Each file ends with a line end.
std::string read_running_text(std::span<const std::filesystem::path> paths,
                              const ReadOptions& options = {});

/// A word that the vocabulary lacks is kUnknownWord.
WordIds ids_of(std::span<const SpokenWord> sentence, const Vocabulary& words);

/// The words, joined by spaces.
std::string text_of(std::span<const int> sentence, const Vocabulary& words);

}  // namespace reel
