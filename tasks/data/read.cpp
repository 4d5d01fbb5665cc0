#include <reel/tasks/data/read.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "data/folder.h"
#include "data/format.h"
#include "data/spoken_examples.h"
#include "data/text_file.h"
#include "text/utf8.h"

namespace reel {
namespace {

namespace fs = std::filesystem;

/// An error in a file that the user named, but only a warning for one found in a folder.
class NoExamples : public Error {
 public:
  using Error::Error;
};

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

  std::vector<Example> read(const fs::path& path) && {
    if (!fs::exists(path)) throw Error("{}: no such file or folder", path.string());
    read_path(path);
    if (examples_.empty()) throw Error("{}: holds no examples; {}", path.string(), what_is_read());
    return std::move(examples_);
  }

 private:
  void read_path(const fs::path& path) {
    if (fs::is_directory(path)) {
      read_folder(path);
    } else {
      read_file(path);
    }
  }

  void read_folder(const fs::path& folder) {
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
    refuse_splits(folder, entries);
    for (const fs::path& entry : entries) read_entry(entry);
  }

  void read_entry(const fs::path& entry) {
    try {
      if (entry.filename().string().starts_with('.')) {
        throw NoExamples("{}: is hidden", entry.string());
      }
      // Opening a pipe that nobody writes to would wait for ever.
      if (fs::is_other(entry)) throw NoExamples("{}: is no ordinary file", entry.string());
      read_path(entry);
    } catch (const NoExamples& reason) {
      options_.warn(fmt::format("passed over {}", reason.what()));
    }
  }

  void read_file(const fs::path& path) {
    const TextFile file = read_text(path);
    if (trim(file.text).empty()) throw NoExamples("{}: the file is empty", path.string());
    std::vector<Example> found = format_of(file).read(file, options_);
    if (options_.spoken) make_spoken(found, options_);
    if (found.empty()) throw NoExamples("{}: holds no examples", path.string());
    std::move(found.begin(), found.end(), std::back_inserter(examples_));
  }

  TextFile read_text(const fs::path& path) const {
    try {
      return read_text_file(path, options_);
    } catch (const BinaryFile& error) {
      throw NoExamples("{}; {}", error.what(), what_is_read());
    }
  }

  const Format& format_of(const TextFile& file) const {
    if (!options_.format.empty()) return formats_.front();
    for (const Format& format : formats_) {
      if (format.matches_name(plain_name(file.path))) return format;
    }
    for (const Format& format : formats_) {
      if (format.matches_content != nullptr && format.matches_content(file)) return format;
    }
    throw NoExamples("{}: format not recognised; {}; --format names one", file.path.string(),
                     what_is_read());
  }

  ReadOptions options_;
  std::vector<Format> formats_;
  std::set<fs::path> seen_folders_;
  std::vector<Example> examples_;
};

}  // namespace

std::vector<Example> read_examples(std::span<const fs::path> paths, const ReadOptions& options) {
  std::vector<Example> examples;
  for (const fs::path& path : paths) {
    try {
      std::vector<Example> found = Reader(options).read(path);
      std::move(found.begin(), found.end(), std::back_inserter(examples));
    } catch (const fs::filesystem_error& error) {
      const fs::path& culprit = error.path1().empty() ? path : error.path1();
      throw Error("{}: cannot read it: {}", culprit.string(), error.code().message());
    }
  }
  return examples;
}

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  for (const Format& format : formats()) names.emplace_back(format.name);
  return names;
}

}  // namespace reel
