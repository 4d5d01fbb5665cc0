#pragma once

// Real sentences beside a trigram's, as a folder. docs/trigram.md gives the rules and the files.

#include <reel/tasks/ngram/ngram_model.h>

#include <cstdint>
#include <optional>

namespace reel {

inline constexpr int kShortestSentence = 8, kLongestSentence = 60;  ///< in words
inline constexpr std::string_view kRealLabel = "real", kFakeLabel = "fake";

struct RealAndFake {
  std::vector<WordIds> real, fake;
};

struct TrigramDataset {
  Vocabulary words;
  NgramModel trigram;
  std::vector<Document> corpus;  ///< that the trigram was estimated from
  std::vector<Document> others;  ///< the rest, without the dev and test documents
  RealAndFake train, dev, test;
};

struct DatasetOptions {
  /// Training sentences of each class; dev and test get a tenth. By default what the corpus can
  /// give, up to 100,000.
  std::optional<int> size;
  int order = 3;
  std::uint64_t seed = 1;
};

/// Throws, saying how many sentences they can give, if the documents are too few.
TrigramDataset make_trigram_dataset(Vocabulary words, std::vector<Document> documents,
                                    const DatasetOptions& options = {});

/// A data set's folder. Each file is read only when it is asked for.
class TrigramFolder {
 public:
  explicit TrigramFolder(std::filesystem::path path, ReadOptions options = {})
      : path_(std::move(path)), options_(std::move(options)) {}

  /// All that `write` writes.
  std::vector<std::filesystem::path> files() const;
  /// Whether they are all there.
  bool exists() const;
  /// Throws if only some are: those are not ours.
  void expect_replaceable() const;
  /// Makes the folder if need be. No old file is replaced until all the new ones are whole.
  void write(const TrigramDataset& data) const;

  // These add new words to `words`.

  NgramModel trigram(Vocabulary& words) const;
  std::vector<Document> corpus(Vocabulary& words) const;
  /// The corpus and the other documents.
  std::vector<Document> real_text(Vocabulary& words) const;

  /// "train", "dev" or "test". It has both classes.
  RealAndFake split(std::string_view name, const Vocabulary& words) const;

 private:
  std::filesystem::path existing(std::string_view name) const;

  std::filesystem::path path_;
  ReadOptions options_;
};

}  // namespace reel
