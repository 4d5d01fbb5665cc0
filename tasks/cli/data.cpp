// The commands that only read data: convert and stats.

#include <reel/tasks/encoder/encoder.h>
#include <reel/tasks/json.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/encoder.h"
#include "cli/output.h"
#include "cli/slots.h"
#include "cli/training_run.h"

namespace reel::cli {
namespace {

void add_counts(Report& report, const char* kind,
                const std::map<std::string, std::size_t>& counts) {
  Table table{kind, {kind, "count"}};
  for (const auto& [name, count] : counts)
    table.rows.push_back({name, {static_cast<double>(count), ".0f"}});
  std::ranges::stable_sort(table.rows, std::greater(),
                           [](const auto& row) { return row[1].number; });
  if (!counts.empty()) report.add(table);
}

}  // namespace

int run(const ConvertCommand& command) {
  ReadOptions reading = command.reading;
  reading.on_file = [&](const std::filesystem::path& input) {
    refuse_to_replace({input}, {command.output, command.output / input.filename()});
  };
  Dataset data = read_dataset(command.data, reading);
  if (command.weak) align_if_asked(reading, data.examples, notes_to_user());
  write_examples(data, command.output, command.to);
  return 0;
}

int run(const StatsCommand& command) {
  constexpr std::size_t kMostConflicts = 20;
  const Dataset data = read_dataset(command.data, command.reading);
  DataStats stats = stats_of(data);
  if (!command.encoder.empty()) {
    const Encoder encoder(encoder_folder(command.encoder), choose_device(command.device));
    stats.semantic_diversity =
        semantic_diversity(data.examples, encoder.embed(texts_of(data.examples)));
  }
  if (command.json) {
    print(to_json(stats) + '\n');
    return 0;
  }
  std::string text = fmt::format("{:<20} {:8}\n", "examples", stats.examples);
  for (const auto& [name, value] : figures_of(stats)) {
    text += fmt::format("{:<20} {:8.{}f}\n", name, value, value == std::floor(value) ? 0 : 3);
  }
  text += fmt::format("{:<20} {:8}\n", "conflicts", stats.conflicts.size());
  for (const Conflict& conflict :
       std::span(stats.conflicts).first(std::min(kMostConflicts, stats.conflicts.size()))) {
    text += fmt::format("  {}\n", printable(describe(conflict)));
  }
  Report tables;
  add_counts(tables, "intent", stats.intents);
  add_counts(tables, "slot", stats.slots);
  print(text + to_text(tables));
  return 0;
}

}  // namespace reel::cli
