#pragma once

#include <reel/tasks/data/read.h>

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "data/contents.h"
#include "data/text_file.h"

namespace reel {

/// What a format has room for. The rest is taken out, and counted, before its writer runs.
struct Room {
  enum class Intents { none, one, optional, several, any };  // `several` is one or more
  enum class Text {
    words,    ///< joined by single spaces
    line,     ///< trimmed, with no line break
    trimmed,  ///< as a table's cell
    any
  };

  Intents intents = Intents::none;
  Text text = Text::any;
  bool slots = false;
  bool untagged = false;  ///< whether it can tell "no slots" from "slots not given"
  bool roles = false;     ///< and groups and values
  bool canonical = false;
  bool frames = false;
  bool lists = false;  ///< and synonyms
  bool patterns = false;
};

struct OutputFile {
  std::string name;                  ///< in the folder, for a format that fills one
  std::optional<std::string> bytes;  ///< none for a file that must not be there
};
using Output = std::vector<OutputFile>;

/// One way to write examples down. To add one, define it in a file of its own, declare it below
/// and list it in `formats()`.
struct Format {
  std::string_view name;     ///< for --format
  std::string_view summary;  ///< for messages
  /// They choose the format to write, and the one to read if neither name nor content does.
  std::vector<std::string_view> endings;

  /// Whether a file's name, given without `.gz`, settles that it has this format. Optional.
  bool (*matches_name)(const std::filesystem::path& name) = nullptr;
  /// Whether a file's content does. Optional.
  bool (*matches_content)(const TextFile& file, const ReadOptions& options) = nullptr;
  /// For a format that fills a folder: the file to hand to `read`, if `folder` is one. Optional.
  std::optional<std::filesystem::path> (*main_file)(const std::filesystem::path& folder) = nullptr;

  /// `options.warn` is always set.
  Contents (*read)(const TextFile& file, const ReadOptions& options) = nullptr;
  /// What may stand between the intents in one label. The last is the one that is written.
  std::string_view joiners = "#+";

  Room room;
  /// Optional. It takes out of `data` any example that it leaves out, and counts all it loses.
  Output (*write)(Dataset& data, NoteCounts& losses) = nullptr;
};

Format seq_format();
Format conll_format();
Format conllu_format();
Format rasa_yaml_format();
Format rasa_json_format();
Format snips_format();
Format clinc_format();
Format massive_format();
Format nlupp_format();
Format json_lines_format();
Format csv_format();
Format tsv_format();
Format fasttext_format();
Format class_file_format();

/// The first that matches a file reads it.
inline std::vector<Format> formats() {
  return {seq_format(),        conllu_format(),    rasa_yaml_format(), rasa_json_format(),
          snips_format(),      clinc_format(),     massive_format(),   nlupp_format(),
          json_lines_format(), tsv_format(),       csv_format(),       fasttext_format(),
          conll_format(),      class_file_format()};
}

}  // namespace reel
