#pragma once

#include <reel/tasks/trigram/dataset.h>

#include "../../../docs/examples/stories.h"
#include "support/temp_dir.h"

namespace reel {

struct Text {
  Vocabulary words = new_word_list();
  std::vector<Document> documents;

  explicit Text(std::string_view text) {
    const TempDir dir;
    documents = read_corpus(std::array{dir.write("text", text)}, words);
  }

  TrigramDataset dataset(const DatasetOptions& options = {}) const {
    return make_trigram_dataset(words, documents, options);
  }
};

}  // namespace reel
