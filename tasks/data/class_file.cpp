// One file a class: each line is an example, and the file's name is its intent.

#include <reel/tasks/text/unicode.h>

#include "data/format.h"
#include "data/lines.h"
#include "text/utf8.h"

namespace reel {
namespace {

Contents read_class_file(const TextFile& file, const ReadOptions& /*options*/) {
  const std::filesystem::path name = plain_name(file.path);
  // Any other ending may be all that tells two classes apart, as in reviews.pos and reviews.neg.
  const bool is_txt = name.extension() == ".txt" || name.extension() == ".TXT";
  const std::string label = (is_txt ? name.stem() : name).string();
  if (valid_length(label) < label.size()) {
    throw Error("{}: its name, which is its label, is not UTF-8", file.path.string());
  }
  const std::vector<std::string> intents = {normalize(label)};
  std::vector<Example> examples;
  for (const Line& line : filled_lines(file)) {
    examples.push_back(
        {.text = std::string(line.text), .intents = intents, .place = file.place(line.number)});
  }
  return {std::move(examples)};
}

}  // namespace

// Any text would pass for it, so it is read only on request.
Format class_file_format() {
  return {.name = "lines",
          .summary = "with --format lines, an example a line, in a file named for its intent",
          .read = read_class_file};
}

}  // namespace reel
