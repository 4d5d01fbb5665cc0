#include "cli/slots.h"

#include <fmt/format.h>
#include <reel/tasks/data/write.h>
#include <reel/tasks/frames/aligner.h>
#include <reel/tasks/json.h>

#include <algorithm>

#include "cli/output.h"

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
                    std::vector<Example>* dev) {
  if (!reading.frames) return;
  const std::size_t count = examples.size();
  if (dev != nullptr) examples.append_range(*dev);
  ModelListener listener;
  listener.on_note = say;
  align_frames(examples, listener);
  if (dev != nullptr) dev->assign_range(std::span(examples).subspan(count));
  examples.resize(count);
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
