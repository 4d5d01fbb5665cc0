#include "cli/slots.h"

#include <fmt/format.h>
#include <reel/tasks/data/write.h>
#include <reel/tasks/frames/aligner.h>
#include <reel/tasks/json.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>

#include "cli/output.h"
#include "data/labelled.h"
#include "values/given.h"

namespace reel::cli {

void apply_value_options(const Recipe& recipe, Dataset& data) {
  const std::vector<std::string> slots = labels_of(data.examples).slot_types;
  for (const auto& [slot, type] : recipe.value_types) {
    if (!std::ranges::contains(slots, slot))
      throw Error("--slot-type names {}, and the data's slots are: {}", slot,
                  fmt::join(slots, ", "));
  }
  data.hints.value_types = recipe.value_types;
  if (recipe.date_order) data.hints.day_first = recipe.date_order == "dmy";
}

void align_if_asked(const ReadOptions& reading, std::vector<Example>& examples,
                    std::span<const Example> known) {
  if (!reading.frames || (!known.empty() && std::ranges::none_of(examples, has_frame))) return;
  const std::size_t count = examples.size();
  examples.append_range(known);
  ModelListener listener;
  listener.on_note = say;
  align_frames(examples, listener);
  examples.resize(count);
}

void check_declared_types(const Dataset& data) {
  for (const auto& [slot, type] : data.hints.value_types) {
    int spans = 0, read = 0;
    for (const Example& example : data.examples) {
      for (const Span& span : example.spans) {
        if (span.label != slot) continue;
        ++spans;
        read += read_value(type, substring(example.text, span.start, span.end), kLongAgo).empty()
                    ? 0
                    : 1;
      }
    }
    if (2 * read < spans)
      say(fmt::format("warning: only {} of the {} spans of {} can be read as a {}", read, spans,
                      slot, name_of(type)));
  }
}

void check_dated(std::span<const Example> examples) {
  const auto needs_date = [](const Example& example) {
    return !example.now && std::ranges::any_of(frame_of(example), [](const Span& slot) {
      return type_of_value(given_value(slot)) == ValueType::date;
    });
  };
  if (std::ranges::any_of(examples, needs_date) && !moment_of(examples))
    say("reel: the examples do not show when they were said, so dates count from today; --now sets "
        "that");
}

void write_examples(const Dataset& data, const std::filesystem::path& path,
                    const std::string& format) {
  for (const std::string& loss : write_dataset(data, path, format)) say("reel: " + loss);
  say("wrote " + path.string());
}

int run(const GrammarCommand& command) {
  std::vector<Example> examples = read_examples(command.data, command.reading);
  align_if_asked(command.reading, examples);
  const Grammar grammar = induce_grammar(examples);
  print(command.json ? to_json(grammar) + '\n' : printable(describe(grammar, command.top), "\n"));
  return 0;
}

}  // namespace reel::cli
