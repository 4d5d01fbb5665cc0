#pragma once

#include <reel/tasks/data/example.h>

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace reel {

struct ReadOptions {
  std::string format;              ///< one of `format_names()`; empty to detect it
  std::string encoding = "UTF-8";  ///< any name that iconv knows
  /// CoNLL-U's column, "upos" or "xpos". Empty takes xpos if every word has one.
  std::string tags;
  bool spoken = false;                           ///< whether texts become their `spoken_words`
  std::function<void(const std::string&)> warn;  ///< hears of whatever is passed over
  std::function<void(const std::filesystem::path&)> on_file;  ///< hears of each before it is read

  /// A table's columns, by name or by number from 1; also the keys of JSON Lines.
  std::string text_column, label_column;
  bool multi_label = false;  ///< whether a label such as `a#b` or `a+b` is several intents
  bool strict = false;  ///< whether an `I-x` that continues no span is none, or else starts one
  /// The split to take from a file that has splits. dev, val and validation are the same.
  std::string split;
  /// Taken when `split` is empty and a file holds several. Empty takes them all.
  std::string usual_split = "train";

  bool frames = false;  ///< whether entities may lack offsets, which makes them an example's frame
  /// When the examples were said, unless one has its own `now`. NLU++'s are dated without this.
  std::optional<Moment> now;
};

/// Reads files and folders in the order given. Every path yields examples or hints, or an error
/// that names the cause, the file and the line.
Dataset read_dataset(std::span<const std::filesystem::path> paths, const ReadOptions& options = {});

/// Its examples. Throws if the paths hold only hints.
std::vector<Example> read_examples(std::span<const std::filesystem::path> paths,
                                   const ReadOptions& options = {});

std::vector<std::string> format_names();

}  // namespace reel
