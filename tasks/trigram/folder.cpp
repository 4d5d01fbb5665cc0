#include <reel/tasks/ngram/arpa.h>
#include <reel/tasks/trigram/dataset.h>

#include <algorithm>
#include <deque>

#include "trigram/fakes.h"

namespace reel {
namespace {

namespace fs = std::filesystem;

constexpr const char *kArpa = "lm.arpa", *kCorpus = "corpus.txt", *kRealText = "real.txt";

bool is_there(const fs::path& file) {
  std::error_code missing;
  return fs::exists(file, missing);
}

ReadOptions as(const char* format, ReadOptions options) {
  options.format = format;
  return options;
}

void write_documents(AtomicFile& file, std::span<const Document> documents,
                     const Vocabulary& words) {
  for (const Document& document : documents) {
    std::string text;
    for (const WordIds& sentence : document) text.append(text_of(sentence, words)) += '\n';
    file.write(text + '\n');
  }
}

/// In an order that says nothing of the labels.
void write_split(AtomicFile& file, const RealAndFake& split, const Vocabulary& words) {
  std::vector<std::string> rows;
  for (const auto& [sentences, label] :
       {std::pair{&split.real, kRealLabel}, {&split.fake, kFakeLabel}}) {
    for (const WordIds& sentence : *sentences)
      rows.push_back(fmt::format("{}\t{}\n", text_of(sentence, words), label));
  }
  std::ranges::shuffle(rows, DataRandom(SentenceHash()(split.fake.front())));
  std::string text = "text\tlabel\n";
  for (const std::string& row : rows) text += row;
  file.write(text);
}

}  // namespace

std::vector<fs::path> TrigramFolder::files() const {
  return {path_ / kArpa,       path_ / kCorpus,   path_ / kRealText,
          path_ / "train.tsv", path_ / "dev.tsv", path_ / "test.tsv"};
}

bool TrigramFolder::exists() const { return std::ranges::all_of(files(), is_there); }

void TrigramFolder::expect_replaceable() const {
  if (exists()) return;
  for (const fs::path& file : files()) {
    if (is_there(file))
      throw Error("cannot write {}: it is no part of a whole data set, and would be lost",
                  file.string());
  }
}

void TrigramFolder::write(const TrigramDataset& data) const {
  expect_replaceable();
  std::error_code error;
  fs::create_directories(path_, error);
  if (error) throw Error("cannot make the folder {}: {}", path_.string(), error.message());
  std::deque<AtomicFile> out;
  for (const fs::path& file : files()) out.emplace_back(file);
  write_arpa(out[0], data.trigram, data.words);
  write_documents(out[1], data.corpus, data.words);
  write_documents(out[2], data.corpus, data.words);
  write_documents(out[2], data.others, data.words);
  write_split(out[3], data.train, data.words);
  write_split(out[4], data.dev, data.words);
  write_split(out[5], data.test, data.words);
  for (AtomicFile& file : out) file.commit();
}

NgramModel TrigramFolder::trigram(Vocabulary& words) const {
  return read_arpa(existing(kArpa), words, options_);
}

std::vector<Document> TrigramFolder::corpus(Vocabulary& words) const {
  return read_corpus(std::array{existing(kCorpus)}, words, as("sentences", options_));
}

std::vector<Document> TrigramFolder::real_text(Vocabulary& words) const {
  return read_corpus(std::array{existing(kRealText)}, words, as("sentences", options_));
}

RealAndFake TrigramFolder::split(std::string_view name, const Vocabulary& words) const {
  const fs::path file = existing(fmt::format("{}.tsv", name));
  RealAndFake split;
  for (const Example& example : read_examples({&file, 1}, options_)) {
    const std::string label = example.intents.empty() ? "" : example.intents.front();
    if (label != kRealLabel && label != kFakeLabel) {
      throw Error("{}: the label must be {} or {}, not {:?}", example.place, kRealLabel, kFakeLabel,
                  label);
    }
    WordIds sentence = ids_of(spoken_words(example.text), words);
    if (sentence.size() > kLongestSentence) {
      throw Error("{}: has {} words, and the limit is {}", example.place, sentence.size(),
                  kLongestSentence);
    }
    (label == kRealLabel ? split.real : split.fake).push_back(std::move(sentence));
  }
  if (split.real.empty() || split.fake.empty())
    throw Error("{}: needs both real and fake sentences", file.string());
  return split;
}

fs::path TrigramFolder::existing(std::string_view name) const {
  for (const fs::path& file : {path_ / name, path_ / fmt::format("{}.gz", name)}) {
    if (is_there(file)) return file;
  }
  throw Error("{}: no such file; reel trigram dataset makes a folder that has it",
              (path_ / name).string());
}

}  // namespace reel
