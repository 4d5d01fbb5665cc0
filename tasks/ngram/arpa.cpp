//     \data\                  A log10 probability, the words and, optionally, a log10 back-off
//     ngram 1=2               weight. Anything may stand before \data\.
//
//     \1-grams:
//     -99   <s>   -0.3
//     -0.1  </s>
//
//     \end\                   (the last line)

#include <fmt/format.h>
#include <reel/tasks/ngram/arpa.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "data/lines.h"

namespace reel {
namespace {

struct Entry {
  int parent, word;
  float log_prob = NgramModel::kNever, backoff = 0;
  int line = 0;
};

class ArpaReader {
 public:
  ArpaReader(const TextFile& file, Vocabulary& words)
      : file_(file), words_(words), lines_(filled_lines(file)) {}

  NgramModel read() && {
    at_ = std::ranges::find(lines_, "\\data\\", &Line::text);
    if (at_ == lines_.end())
      throw Error("{}: not an ARPA file: no line says \\data\\", file_.place(1));
    ++at_;
    const std::vector<int> sizes = read_sizes();
    for (const int size : sizes) read_section(size);
    expect("\\end\\");
    levels_.back().backoffs = {};
    return NgramModel(std::move(levels_));
  }

 private:
  std::vector<int> read_sizes() {
    std::vector<int> sizes;
    for (; sizes.empty() || line().starts_with("ngram"); ++at_) {
      std::string text(line());
      std::erase_if(text, [](char c) { return c == ' ' || c == '\t'; });
      const std::string start = fmt::format("ngram{}=", sizes.size() + 1);
      const auto size =
          text.starts_with(start) ? number_in<int>(text.substr(start.size())) : std::nullopt;
      if (size.value_or(-1) < 0) fail(fmt::format("\"ngram {}=\" and a count", sizes.size() + 1));
      if (sizes.size() == NgramModel::kMostOrder)
        fail(fmt::format("at most {} orders", sizes.size()));
      sizes.push_back(*size);
    }
    return sizes;
  }

  void read_section(int size) {
    const std::size_t length = levels_.size() + 1;
    const int heading = expect(fmt::format("\\{}-grams:", length));
    std::vector<Entry> entries;
    for (; !line().starts_with('\\'); ++at_) entries.push_back(read_entry(length));
    if (std::ssize(entries) != size) {
      throw Error("{}: {} {}-grams follow, but the header promises {}", file_.place(heading),
                  entries.size(), length, size);
    }
    std::ranges::sort(entries, {},
                      [](const Entry& e) { return std::tuple(e.parent, e.word, e.line); });
    for (std::size_t i = 1; i < entries.size(); ++i) {
      if (entries[i].parent == entries[i - 1].parent && entries[i].word == entries[i - 1].word) {
        throw Error("{}: repeats the n-gram of line {}", file_.place(entries[i].line),
                    entries[i - 1].line);
      }
    }
    add_level(length == 1 ? by_word(entries, heading) : entries);
  }

  Entry read_entry(std::size_t length) {
    split_fields(line(), " \t", fields_);
    if (fields_.size() != length + 1 && fields_.size() != length + 2) {
      fail(fmt::format("a log probability, {} word{} and perhaps a back-off weight", length,
                       length > 1 ? "s" : ""));
    }
    Entry entry{.parent = 0, .log_prob = logarithm(fields_[0]), .line = at_->number};
    if (entry.log_prob > 0) fail("a log probability of at most 0");
    if (fields_.size() == length + 2) entry.backoff = logarithm(fields_.back());
    entry.word = length == 1 ? words_.add(fields_[1]) : unigram(fields_[length]);
    for (std::size_t i = 1; i < length; ++i) {
      const int word = unigram(fields_[i]);
      entry.parent =
          i == 1 ? word : find_child(levels_, static_cast<int>(i) - 2, entry.parent, word);
    }
    if (entry.parent == NgramModel::kAbsent)
      fail(fmt::format("a listed {}-gram and one more word", length - 1));
    return entry;
  }

  /// With a place for every word of the vocabulary.
  std::vector<Entry> by_word(std::span<const Entry> unigrams, int heading) {
    std::vector<Entry> all(words_.size());
    for (int word = 0; word < words_.size(); ++word) all[word].word = word;
    is_listed_.resize(all.size());
    for (const Entry& entry : unigrams) {
      all[entry.word] = entry;
      is_listed_[entry.word] = true;
    }
    if (!is_listed_[kSentenceEnd]) throw Error("{}: the 1-grams lack </s>", file_.place(heading));
    return all;
  }

  void add_level(std::span<const Entry> entries) {
    if (!levels_.empty()) {
      std::vector<int>& children = levels_.back().children;
      children.resize(levels_.back().words.size() + 1);
      for (const Entry& entry : entries) ++children[entry.parent + 1];
      std::partial_sum(children.begin(), children.end(), children.begin());
    }
    NgramLevel& level = levels_.emplace_back();
    for (const Entry& entry : entries) {
      level.words.push_back(entry.word);
      level.log_probs.push_back(entry.log_prob);
      level.backoffs.push_back(entry.backoff);
    }
  }

  int unigram(std::string_view word) const {
    const int id = words_.find(word);
    if (id < 0 || !is_listed_[id]) {
      throw Error("{}: {} is not among the 1-grams", file_.place(at_->number), excerpt(word));
    }
    return id;
  }

  float logarithm(std::string_view field) const {
    const double value = number_in<double>(field).value_or(NAN);
    if (std::isnan(value) || value > -NgramModel::kNever) {
      throw Error("{}: expected a logarithm, but found {}", file_.place(at_->number),
                  excerpt(field));
    }
    return static_cast<float>(std::max<double>(value, NgramModel::kNever));
  }

  std::string_view line() const {
    if (at_ == lines_.end()) {
      throw Error("{}: the file is cut short: it ends before \\end\\",
                  file_.place(lines_.back().number));
    }
    return at_->text;
  }

  /// Returns the line's number.
  int expect(std::string_view text) {
    if (line() != text) fail(text);
    return at_++->number;
  }

  [[noreturn]] void fail(std::string_view wanted) const {
    throw Error("{}: expected {}, but found {}", file_.place(at_->number), wanted,
                excerpt(at_->text));
  }

  const TextFile& file_;
  Vocabulary& words_;
  std::vector<Line> lines_;
  std::vector<Line>::const_iterator at_;
  std::vector<std::string_view> fields_;
  std::vector<bool> is_listed_;
  std::vector<NgramLevel> levels_;
};

/// `path` is the n-gram's place in each level up to its own.
void append_line(std::string& text, std::span<const NgramLevel> levels, std::span<const int> path,
                 const Vocabulary& words) {
  const NgramLevel& own = levels[path.size() - 1];
  fmt::format_to(std::back_inserter(text), "{}", own.log_probs[path.back()]);
  for (std::size_t k = 0; k < path.size(); ++k)
    text.append(k == 0 ? "\t" : " ").append(words[levels[k].words[path[k]]]);
  if (path.size() < levels.size())
    fmt::format_to(std::back_inserter(text), "\t{}", own.backoffs[path.back()]);
  text += '\n';
}

}  // namespace

NgramModel read_arpa(const std::filesystem::path& path, Vocabulary& words,
                     const ReadOptions& options) {
  return ArpaReader(read_text_file(path, options), words).read();
}

void write_arpa(AtomicFile& file, const NgramModel& model, const Vocabulary& words) {
  const std::vector<NgramLevel>& levels = model.levels();
  const auto is_listed = [&](int word) { return model.knows(word) || word == kSentenceStart; };
  std::string text =
      fmt::format("\\data\\\nngram 1={}\n", std::ranges::count_if(levels[0].words, is_listed));
  const auto out = std::back_inserter(text);
  for (int k = 1; k < model.order(); ++k)
    fmt::format_to(out, "ngram {}={}\n", k + 1, levels[k].words.size());

  for (int k = 0; k < model.order(); ++k) {
    fmt::format_to(out, "\n\\{}-grams:\n", k + 1);
    NgramModel::History path{};
    for (; path[k] < std::ssize(levels[k].words); ++path[k]) {
      if (k == 0 && !is_listed(path[0])) continue;
      for (int j = k - 1; j >= 0; --j) {
        while (levels[j].children[path[j] + 1] <= path[j + 1]) ++path[j];
      }
      append_line(text, levels, std::span(path).first(k + 1), words);
      if (text.size() > 1 << 20) file.write(std::exchange(text, {}));
    }
  }
  file.write(text + "\n\\end\\\n");
}

}  // namespace reel
