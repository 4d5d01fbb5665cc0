#pragma once

// The text format that n-gram toolkits share.

#include <reel/tasks/ngram/ngram_model.h>
#include <reel/tensor/atomic_file.h>

namespace reel {

/// Adds the file's words to `words`, which began as new_word_list(). A mistake in the file gets an
/// error that names its line.
NgramModel read_arpa(const std::filesystem::path& path, Vocabulary& words,
                     const ReadOptions& options = {});

/// The caller commits the file.
void write_arpa(AtomicFile& file, const NgramModel& model, const Vocabulary& words);

}  // namespace reel
