#include <fmt/format.h>
#include <reel/tasks/assess.h>
#include <reel/tasks/data/corpus.h>
#include <reel/tasks/json.h>
#include <reel/tasks/output_guard.h>
#include <reel/tasks/predictor.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/scores_view.h"
#include "model_file.h"

namespace reel::cli {
namespace {

std::string score_text(const TextModel& model, const EvalCommand& command) {
  const TextScores scores = model.score(read_running_text(command.data, command.reading));
  if (command.json) return to_json(scores) + '\n';
  std::string text = fmt::format("{:<14} {:9}\n", "tokens", scores.tokens);
  for (const auto& [name, value] : figures_of(scores))
    text += fmt::format("{:<14} {:9.4f}\n", name, value);
  return text;
}

}  // namespace

int run(const EvalCommand& command) {
  const ModelFile file(command.model, choose_device(command.device));
  if (file.kind() == ModelKind::language) {
    if (!command.report.empty()) throw Error("a language model has no --report");
    print(score_text(TextModel(file), command));
    return 0;
  }
  refuse_to_replace({command.model}, {command.report});
  PageFile page(command.report);
  const auto predictor = make_predictor(file);
  ReadOptions reading = reading_for(*predictor, command.reading);
  reading.on_file = [&](const std::filesystem::path& input) {
    refuse_to_replace({input}, {command.report});
  };
  const Scores scores = assess(*predictor, read_examples(command.data, reading), reading);
  page.write(evaluation_report("Scores of " + command.model.filename().string(), figures_of(scores),
                               scores, predictor->history()));
  print(command.json ? to_json(scores) + '\n' : describe(scores, figures_of(scores)));
  return 0;
}

}  // namespace reel::cli
