// A folder whose files go line by line: seq.in has the words, label the intent, seq.out the tags.

#include <fmt/format.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>

#include "data/fit.h"
#include "data/folder.h"
#include "data/format.h"
#include "data/lines.h"
#include "data/tagged_words.h"

namespace reel {
namespace {

namespace fs = std::filesystem;

bool is_member(const fs::path& name) {
  return name == "seq.in" || name == "seq.out" || name == "label";
}

std::optional<fs::path> find_member(const fs::path& folder, const std::string& name) {
  fs::path plain = folder / name;
  fs::path zipped = folder / (name + ".gz");
  // A broken link counts, so that it is reported rather than taken for an absent file.
  const bool has_plain = fs::exists(fs::symlink_status(plain));
  const bool has_zipped = fs::exists(fs::symlink_status(zipped));
  if (has_plain && has_zipped) {
    throw Error("{}: {}.gz stands beside it; keep one of the two", plain.string(), name);
  }
  if (has_plain) return plain;
  if (has_zipped) return zipped;
  return std::nullopt;
}

std::optional<fs::path> find_texts(const fs::path& folder) {
  std::optional<fs::path> texts = find_member(folder, "seq.in");
  if (!texts && (find_member(folder, "seq.out") || fs::is_regular_file(folder / "label"))) {
    throw Error("{}: is missing; a seq folder keeps its text there", (folder / "seq.in").string());
  }
  return texts;
}

/// A misspelt `seq.out` would otherwise cost the user their slots without a word.
void warn_of_other_files(const fs::path& folder, const ReadOptions& options) {
  for (const fs::path& entry : sorted_entries(folder.empty() ? "." : folder)) {
    if (!is_member(plain_name(entry))) {
      options.warn(fmt::format("passed over {}: not seq.in, seq.out or label", entry.string()));
    }
  }
}

/// One of the folder's files.
struct Member {
  const TextFile& file;
  std::string_view holds;  ///< what each line is, for messages
  std::vector<Line> lines = filled_lines(file);

  int last_number() const { return lines.empty() ? 0 : lines.back().number; }
  bool has_gaps() const { return last_number() != static_cast<int>(lines.size()); }
};

[[noreturn]] void throw_missing(const Member& lacking, const Member& other, int line) {
  throw Error("{}: missing {}: the line is blank here but not in {}", lacking.file.place(line),
              lacking.holds, other.file.path.filename().string());
}

/// Blank lines may stand in one file alone, or at the same places in both. Any other pattern could
/// pair a text with its neighbour's label.
void check_aligned(const Member& a, const Member& b) {
  const auto [in_a, in_b] =
      std::mismatch(a.lines.begin(), a.lines.end(), b.lines.begin(), b.lines.end(),
                    [](const Line& x, const Line& y) { return x.number == y.number; });
  const bool out_of_step = in_a != a.lines.end() && in_b != b.lines.end();
  const bool same_count = a.lines.size() == b.lines.size();
  if (same_count && !(out_of_step && a.has_gaps() && b.has_gaps())) return;

  if (out_of_step && (same_count || a.last_number() == b.last_number())) {
    if (in_a->number > in_b->number) throw_missing(a, b, in_b->number);
    throw_missing(b, a, in_a->number);
  }
  const Member& longer = a.lines.size() > b.lines.size() ? a : b;
  const Member& shorter = a.lines.size() > b.lines.size() ? b : a;
  throw Error("{}: missing {}: the line counts differ, {} here and {} in {}",
              longer.file.place(longer.lines[shorter.lines.size()].number), shorter.holds,
              longer.lines.size(), shorter.lines.size(), shorter.file.path.string());
}

std::vector<Example> untagged_examples(const Member& texts) {
  std::vector<Example> examples;
  examples.reserve(texts.lines.size());
  for (const Line& line : texts.lines) {
    examples.push_back(untagged_example(split_words(line.text), texts.file.place(line.number)));
  }
  return examples;
}

std::vector<Example> tagged_examples(const Member& texts, const TextFile& tag_file,
                                     const ReadOptions& options) {
  const Member tag_lines = {tag_file, "tags"};
  check_aligned(texts, tag_lines);

  std::vector<Tag> tags;
  std::vector<std::size_t> starts = {0};  // of each line's tags, and of one more
  for (const Line& line : tag_lines.lines) {
    for (const std::string_view tag : split_words(line.text)) tags.push_back({tag, line.number});
    starts.push_back(tags.size());
  }
  const TagScheme scheme = tag_scheme(tag_file, tags, options);

  std::vector<Example> examples;
  for (std::size_t i = 0; i < texts.lines.size(); ++i) {
    const std::vector<std::string_view> words = split_words(texts.lines[i].text);
    const auto own_tags = std::span(tags).subspan(starts[i], starts[i + 1] - starts[i]);
    const std::string place = texts.file.place(texts.lines[i].number);
    if (words.size() != own_tags.size()) {
      throw Error("{}: the tag count is {}, but the word count in {} is {}",
                  tag_file.place(tag_lines.lines[i].number), own_tags.size(), place, words.size());
    }
    examples.push_back(tagged_example(words, own_tags, scheme, place));
  }
  return examples;
}

void add_intents(const Member& texts, const TextFile& label_file, std::vector<Example>& examples) {
  const Member labels = {label_file, "label"};
  check_aligned(texts, labels);
  for (std::size_t i = 0; i < examples.size(); ++i) {
    examples[i].intents = {normalize(labels.lines[i].text)};
  }
}

Contents read_seq(const TextFile& file, const ReadOptions& options) {
  if (plain_name(file.path) != "seq.in") {
    throw Error("{}: name the seq folder, or its seq.in, rather than this file",
                file.path.string());
  }
  const fs::path folder = file.path.parent_path();
  const std::optional<fs::path> labels = find_member(folder, "label");
  const std::optional<fs::path> tags = find_member(folder, "seq.out");
  if (!labels && !tags) {
    throw Error("{}: has neither label nor seq.out beside it", file.path.string());
  }
  const Member texts = {file, "text"};
  std::vector<Example> examples =
      tags ? tagged_examples(texts, read_text_file(*tags, options), options)
           : untagged_examples(texts);
  if (labels) add_intents(texts, read_text_file(*labels, options), examples);
  warn_of_other_files(folder, options);
  return {std::move(examples)};
}

Output write_seq(Dataset& data, NoteCounts& losses) {
  const auto has_intent = [](const Example& example) { return !example.intents.empty(); };
  const bool has_labels = std::ranges::any_of(data.examples, has_intent);
  const bool has_tags = !has_labels || std::ranges::any_of(data.examples, &Example::tagged);
  std::string texts, labels, tags;
  for (const Example& example : data.examples) {
    if (has_labels && !has_intent(example)) {
      losses.add(kNoIntent, example.place);
      continue;
    }
    texts += example.text + '\n';
    if (has_labels) labels += example.intents[0] + '\n';
    if (has_tags) tags += fmt::format("{}\n", fmt::join(word_tags(example, losses), " "));
  }
  // What earlier data left in the folder would be paired with the new texts.
  return {{"seq.in", texts},
          {"label", has_labels ? std::optional(labels) : std::nullopt},
          {"seq.out", has_tags ? std::optional(tags) : std::nullopt},
          {"seq.in.gz"},
          {"label.gz"},
          {"seq.out.gz"}};
}

}  // namespace

Format seq_format() {
  return {.name = "seq",
          .summary = "a folder with seq.in, and label or seq.out",
          .matches_name = is_member,
          .main_file = find_texts,
          .read = read_seq,
          .joiners = "+#",
          .room = {.intents = Room::Intents::optional, .text = Room::Text::words, .slots = true},
          .write = write_seq};
}

}  // namespace reel
