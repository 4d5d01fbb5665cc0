#include <fmt/format.h>
#include <reel/tasks/data/corpus.h>
#include <reel/tasks/json.h>
#include <reel/tasks/predictor.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/scores_view.h"
#include "cli/slots.h"
#include "model_file.h"

namespace reel::cli {
namespace {

void warn_of_unseen(std::string_view kind, const std::vector<LabelScore>& scores,
                    const std::vector<std::string>& known) {
  std::vector<std::string> unseen;
  for (const LabelScore& score : scores) {
    if (score.gold > 0 && !std::ranges::contains(known, score.label)) unseen.push_back(score.label);
  }
  if (unseen.empty()) return;
  say(fmt::format("reel: {} that the model never saw count as errors: {}", kind,
                  fmt::join(unseen, ", ")));
}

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
  PageFile page(command.report);
  const auto predictor = make_predictor(file);
  ReadOptions reading = command.reading;
  reading.multi_label |= predictor->labels().multi_label;
  const std::vector<Example> examples = read_examples(command.data, reading);
  check_dated(examples);
  const Scores scores = predictor->evaluate(examples);
  warn_of_unseen("intents", scores.intents, predictor->labels().intents);
  warn_of_unseen("slot types", scores.slots, predictor->labels().slot_types);
  page.write(evaluation_report("Scores of " + command.model.filename().string(), figures_of(scores),
                               scores, predictor->history()));
  print(command.json ? to_json(scores) + '\n' : describe(scores, figures_of(scores)));
  return 0;
}

}  // namespace reel::cli
