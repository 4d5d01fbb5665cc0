#include <fmt/format.h>
#include <reel/tasks/data/read.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "data/folder.h"
#include "data/format.h"
#include "data/labels.h"
#include "data/limits.h"
#include "data/lines.h"
#include "data/rasa_project.h"
#include "data/splits.h"
#include "data/spoken_examples.h"
#include "data/text_file.h"
#include "text/utf8.h"

namespace reel {
namespace {

namespace fs = std::filesystem;

template <class T>
void append(std::vector<T>& all, std::vector<T>& more) {
  std::move(more.begin(), more.end(), std::back_inserter(all));
}

void append(Dataset& all, std::vector<Example>& examples, Hints& hints) {
  append(all.examples, examples);
  append(all.hints.synonyms, hints.synonyms);
  append(all.hints.lists, hints.lists);
  append(all.hints.patterns, hints.patterns);
}

/// A format with lists of its own has said what it means.
void split_labels(std::span<Example> examples, std::string_view joiners) {
  for (Example& example : examples) {
    if (example.has_intent_set || example.intents.size() != 1) continue;
    example.intents = split_label(example.intents[0], joiners);
    example.has_intent_set = true;
  }
}

/// Labels this long or this many are nearly always a column of texts or ids, taken by mistake.
void check_labels(std::span<const Example> examples) {
  std::set<std::string_view> intents;
  for (const Example& example : examples) {
    const auto check_length = [&](std::string_view label) {
      if (label.size() <= kMaxLabelBytes) return;
      throw Error("{}: the label {} is longer than the limit of {} bytes", example.place,
                  excerpt(label), kMaxLabelBytes);
    };
    std::ranges::for_each(example.intents, check_length);
    for (const std::vector<Span>* spans : {&example.spans, &example.frame}) {
      for (const Span& span : *spans)
        std::ranges::for_each(std::array<std::string_view, 3>{span.label, span.role, span.group},
                              check_length);
    }
    intents.insert_range(example.intents);
    if (intents.size() > kMaxIntents) {
      throw Error("{}: with this example there are more intents than the limit of {}",
                  example.place, kMaxIntents);
    }
  }
}

/// `Greet` beside `greet` is nearly always a slip, but it is not ours to merge them.
void warn_of_twins(std::span<const Example> examples, const ReadOptions& options) {
  std::set<std::string_view> seen;
  std::map<std::string, std::string_view> by_folded;
  for (const Example& example : examples) {
    for (const std::string& intent : example.intents) {
      if (!seen.insert(intent).second) continue;
      if (const auto [first, is_new] = by_folded.emplace(fold(intent), intent); !is_new) {
        options.warn(fmt::format("{}: {:?} and {:?} look alike, but count as two intents",
                                 example.place, intent, first->second));
      }
    }
  }
}

std::string what_is_read() {
  std::string list;
  for (const Format& format : formats()) {
    list += fmt::format("{}{} ({})", list.empty() ? "" : ", ", format.name, format.summary);
  }
  return "the formats are " + list;
}

/// The formats that `--format` leaves.
std::vector<Format> allowed_formats(const std::string& name) {
  std::vector<Format> allowed = formats();
  if (!name.empty()) {
    std::erase_if(allowed, [&](const Format& format) { return format.name != name; });
  }
  if (allowed.empty()) throw Error("unknown --format {:?}; {}", name, what_is_read());
  return allowed;
}

/// Gathers the examples under one path.
class Reader {
 public:
  explicit Reader(ReadOptions options)
      : options_(std::move(options)), formats_(allowed_formats(options_.format)) {
    if (!options_.warn) options_.warn = [](const std::string&) {};
  }

  Dataset read(const fs::path& path) && {
    if (!fs::exists(path)) throw Error("{}: no such file or folder", path.string());
    read_path(path, false);
    if (data_.examples.empty() && is_empty(data_.hints))
      throw Error("{}: holds no examples; {}", path.string(), what_is_read());
    return std::move(data_);
  }

 private:
  void read_path(const fs::path& path, bool in_project) {
    if (fs::is_directory(path)) {
      read_folder(path, in_project);
    } else {
      read_file(path);
    }
  }

  void read_folder(const fs::path& folder, bool in_project) {
    // A link can lead back to a folder above it.
    if (!seen_folders_.insert(fs::canonical(folder)).second) {
      throw NoExamples("{}: leads to a folder that is already read", folder.string());
    }
    for (const Format& format : formats_) {
      if (format.main_file == nullptr) continue;
      if (const std::optional<fs::path> file = format.main_file(folder)) {
        read_file(*file);
        return;
      }
    }
    const std::vector<fs::path> entries = sorted_entries(folder);
    const bool is_project = !in_project && is_rasa_project(folder);
    in_project = in_project || is_project;
    if (!in_project) refuse_splits(folder, entries);
    for (const fs::path& entry : entries) {
      if (in_project && is_held_out(entry)) {
        options_.warn(
            fmt::format("passed over {}: its name marks it as test data", entry.string()));
      } else if (is_project && !may_hold_rasa_examples(entry)) {
        options_.warn(fmt::format("passed over {}: a Rasa project keeps its examples in data/",
                                  entry.string()));
      } else {
        read_entry(entry, in_project);
      }
    }
  }

  void read_entry(const fs::path& entry, bool in_project) {
    try {
      if (entry.filename().string().starts_with('.')) {
        throw NoExamples("{}: is hidden", entry.string());
      }
      // Opening a pipe that nobody writes to would wait for ever.
      if (fs::is_other(entry)) throw NoExamples("{}: is no ordinary file", entry.string());
      read_path(entry, in_project);
    } catch (const NoExamples& reason) {
      options_.warn(fmt::format("passed over {}", reason.what()));
    }
  }

  void read_file(const fs::path& path) {
    const TextFile file = read_text(path);
    if (trim(file.text).empty()) throw NoExamples("{}: the file is empty", path.string());
    const Format& format = format_of(file);
    Contents found = format.read(file, options_);
    for (const auto& [what, place, count] : found.notes.kinds) {
      options_.warn(fmt::format("{}: {} ({} in this file)", place, what, count));
    }
    choose_split(found, file, options_);
    for (Example& example : found.examples) {
      if (!example.now) example.now = options_.now;
      if (!example.frame.empty() && !options_.frames) {
        throw Error(R"({}: an entity has no "start" and "end"; --weak learns from such frames)",
                    example.place);
      }
    }
    if (options_.multi_label) split_labels(found.examples, format.joiners);
    if (options_.spoken) make_spoken(found.examples, options_);
    if (found.examples.empty() && is_empty(found.hints))
      throw NoExamples("{}: holds no examples", path.string());
    append(data_, found.examples, found.hints);
  }

  TextFile read_text(const fs::path& path) const {
    try {
      return read_text_file(path, options_);
    } catch (const BinaryFile& error) {
      throw NoExamples("{}; the formats are {}", error.what(), fmt::join(format_names(), ", "));
    }
  }

  const Format& format_of(const TextFile& file) const {
    if (!options_.format.empty()) return formats_.front();
    for (const Format& format : formats_) {
      if (format.matches_name != nullptr && format.matches_name(plain_name(file.path)))
        return format;
    }
    for (const Format& format : formats_) {
      if (format.matches_content != nullptr && format.matches_content(file, options_))
        return format;
    }
    for (const Format& format : formats_) {
      if (std::ranges::count(format.endings, ending_of(file.path)) > 0) return format;
    }
    throw NoExamples("{}: format not recognised; {}; --format names one", file.path.string(),
                     what_is_read());
  }

  ReadOptions options_;
  std::vector<Format> formats_;
  std::set<fs::path> seen_folders_;
  Dataset data_;
};

}  // namespace

Dataset read_dataset(std::span<const fs::path> paths, const ReadOptions& options) {
  Dataset data;
  for (const fs::path& path : paths) {
    try {
      Dataset found = Reader(options).read(path);
      append(data, found.examples, found.hints);
    } catch (const fs::filesystem_error& error) {
      const fs::path& culprit = error.path1().empty() ? path : error.path1();
      throw Error("{}: cannot read it: {}", culprit.string(), error.code().message());
    } catch (const std::bad_alloc&) {
      throw Error("{}: there is not enough memory to read it", path.string());
    }
  }
  check_labels(data.examples);
  if (options.warn) warn_of_twins(data.examples, options);
  return data;
}

std::vector<Example> read_examples(std::span<const fs::path> paths, const ReadOptions& options) {
  Dataset data = read_dataset(paths, options);
  if (data.examples.empty() && !paths.empty()) {
    throw Error("{}: holds synonyms, lists or patterns, but no examples", paths.front().string());
  }
  return std::move(data.examples);
}

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  for (const Format& format : formats()) names.emplace_back(format.name);
  return names;
}

}  // namespace reel
