#include <reel/tasks/data/corpus.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <array>

#include "data/folder.h"
#include "data/limits.h"
#include "data/lines.h"
#include "data/tagged_words.h"
#include "text/utf8.h"

namespace reel {
namespace {

namespace fs = std::filesystem;

constexpr auto kAbbreviations = std::to_array<std::string_view>(
    {"mr",  "mrs", "ms",  "dr",  "prof", "st",  "jr",   "sr",  "vs",  "gen", "sen",
     "rep", "gov", "rev", "jan", "feb",  "aug", "sept", "oct", "nov", "dec"});

/// What lies between two spaces.
struct Chunk {
  WordIds words;
  bool ends_sentence = false;
  Casing casing = Casing::none;
};

bool ends_document(std::span<const Line> lines, std::size_t i) {
  return i + 1 == lines.size() || lines[i + 1].number > lines[i].number + 1;
}

bool ends_sentence(std::string_view chunk) {
  constexpr auto kClosers =
      std::to_array<std::string_view>({"\"", "'", ")", "]", "_", "*", "”", "’", "»", "“", "」"});
  constexpr auto kStops =
      std::to_array<std::string_view>({".", "!", "?", "。", "！", "？", "।", "؟"});
  const auto ends_chunk = [&](std::string_view mark) { return chunk.ends_with(mark); };
  for (const auto* closer = kClosers.begin();
       (closer = std::ranges::find_if(kClosers, ends_chunk)) != kClosers.end();) {
    chunk.remove_suffix(closer->size());
  }
  if (const std::vector<SpokenWord> words = spoken_words(chunk.ends_with('.') ? chunk : "");
      !words.empty()) {
    const SpokenWord& last = words.back();
    const bool is_initial =
        last.end - last.start == 1 && last.text >= "a" && last.text <= "z" && last.text != "i";
    if (is_initial || std::ranges::contains(kAbbreviations, last.text)) return false;
  }
  return std::ranges::any_of(kStops, ends_chunk);
}

/// Unspaced scripts put no space after a full stop either.
std::vector<std::string_view> chunks_of(std::string_view line) {
  std::vector<std::string_view> chunks;
  for (std::string_view rest : split_words(line)) {
    while (!rest.empty()) {
      std::size_t size = rest.size();
      for (std::size_t at = 0; at + 3 < size; ++at) {
        const std::string_view mark = rest.substr(at, 3);
        if (mark == "。" || mark == "！" || mark == "？") size = at + 3;
      }
      chunks.push_back(rest.substr(0, size));
      rest.remove_prefix(size);
    }
  }
  return chunks;
}

class CorpusReader {
 public:
  CorpusReader(Vocabulary& words, const ReadOptions& options) : words_(words), options_(options) {}

  void read(const fs::path& path) {
    const std::size_t before = documents.size();
    for_each_text_file(path, options_, [&](const TextFile& file) { read_file(file); });
    if (documents.size() == before) throw Error("{}: holds no words", path.string());
  }

  std::vector<Document> documents;

 private:
  void read_file(const TextFile& file) {
    const std::vector<Line> lines = filled_lines(file);
    const bool prose = options_.format.empty() ? is_prose(lines) : options_.format == "prose";
    bool may_end = false;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      for (const std::string_view text : chunks_of(lines[i].text)) {
        const Chunk& chunk = look_up(text);
        // Where sentences start with capitals, a small letter after "etc." starts none.
        const bool goes_on = opening_ != Casing::lower && chunk.casing == Casing::lower;
        if (may_end && !goes_on) end_sentence();
        if (sentence_.empty()) opening_ = chunk.casing;
        sentence_.append_range(chunk.words);
        may_end = prose && chunk.ends_sentence;
      }
      if (!prose || ends_document(lines, i)) end_sentence();
      if (ends_document(lines, i) && !document_.empty())
        documents.push_back(std::exchange(document_, {}));
    }
  }

  /// Sentences of prose end inside its lines or, if each is a paragraph, only in the last of them.
  static bool is_prose(std::span<const Line> lines) {
    constexpr std::size_t kSample = 5000;
    std::size_t inside = 0;
    std::array<std::size_t, 2> seen{};     // lines, by whether they end a document
    std::array<std::size_t, 2> stopped{};  // those that end with a sentence
    for (std::size_t i = 0; i < lines.size(); i += lines.size() / kSample + 1) {
      const std::vector<std::string_view> chunks = chunks_of(lines[i].text);
      const std::size_t kind = ends_document(lines, i) ? 1 : 0;
      ++seen[kind];
      for (const std::string_view& chunk : chunks) {
        if (ends_sentence(chunk)) ++(&chunk == &chunks.back() ? stopped[kind] : inside);
      }
    }
    return (2 * inside > stopped[0] + stopped[1] && 10 * inside > seen[0] + seen[1]) ||
           (2 * stopped[1] > seen[1] && 4 * stopped[0] < seen[0]);
  }

  /// A corpus has few distinct chunks, so each is taken apart once.
  const Chunk& look_up(std::string_view text) {
    const int id = chunk_texts_.add(text);
    if (id == std::ssize(chunks_)) {
      Chunk& chunk =
          chunks_.emplace_back(Chunk{.ends_sentence = ends_sentence(text), .casing = casing(text)});
      for (const SpokenWord& word : spoken_words(text))
        chunk.words.push_back(words_.add(word.text));
    }
    return chunks_[id];
  }

  void end_sentence() {
    if (!sentence_.empty()) document_.push_back(sentence_);
    sentence_.clear();
  }

  Vocabulary& words_;
  const ReadOptions& options_;
  Vocabulary chunk_texts_;
  std::vector<Chunk> chunks_;
  WordIds sentence_;
  Casing opening_ = Casing::none;  // of its first chunk
  Document document_;
};

}  // namespace

std::vector<Document> read_corpus(std::span<const fs::path> paths, Vocabulary& words,
                                  const ReadOptions& options) {
  CorpusReader reader(words, options);
  for (const fs::path& path : paths) reader.read(path);
  return std::move(reader.documents);
}

std::string read_running_text(std::span<const fs::path> paths, const ReadOptions& options) {
  std::string text;
  for (const fs::path& path : paths) {
    if (fs::is_directory(path)) refuse_splits(path, sorted_entries(path));
    const std::size_t before = text.size();
    for_each_text_file(path, options, [&](const TextFile& file) {
      if (trim(file.text).empty()) return;
      text += file.text;
      if (!text.ends_with('\n')) text += '\n';
      if (text.size() > kMaxFileBytes) {
        throw Error("{}: the text comes to more than {} GiB, which is the limit",
                    file.path.string(), kMaxFileBytes >> 30);
      }
    });
    if (text.size() == before) throw Error("{}: holds no text", path.string());
  }
  return text;
}

WordIds ids_of(std::span<const SpokenWord> sentence, const Vocabulary& words) {
  WordIds ids;
  for (const SpokenWord& word : sentence) {
    ids.push_back(std::max(words.find(word.text), kUnknownWord));
  }
  return ids;
}

std::string text_of(std::span<const int> sentence, const Vocabulary& words) {
  std::string text;
  for (const int word : sentence) text.append(text.empty() ? "" : " ").append(words[word]);
  return text;
}

}  // namespace reel
