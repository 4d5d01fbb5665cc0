#include <fmt/format.h>
#include <reel/tasks/data/corpus.h>
#include <reel/tasks/json.h>
#include <reel/tasks/predictor.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/output.h"
#include "model_file.h"

namespace reel::cli {
namespace {

std::string table(std::string_view title, const std::vector<LabelScore>& scores) {
  if (scores.empty()) return "";
  std::size_t width = title.size();
  for (const LabelScore& score : scores) width = std::max(width, score.label.size());
  std::string text = fmt::format("\n{:<{}}  precision  recall      F1  support\n", title, width);
  for (const LabelScore& score : scores) {
    text +=
        fmt::format("{:<{}}  {:9.1f}  {:6.1f}  {:6.1f}  {:7}\n", printable(score.label), width,
                    100 * score.precision(), 100 * score.recall(), 100 * score.f1(), score.gold);
  }
  return text;
}

void warn_of_unseen(std::string_view kind, const std::vector<LabelScore>& scores,
                    const std::vector<std::string>& known) {
  std::vector<std::string> unseen;
  for (const LabelScore& score : scores) {
    if (score.gold > 0 && std::ranges::find(known, score.label) == known.end())
      unseen.push_back(score.label);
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
    print(score_text(TextModel(file), command));
    return 0;
  }
  const auto predictor = make_predictor(file);
  const Scores scores = predictor->evaluate(read_examples(command.data, command.reading));
  warn_of_unseen("intents", scores.intents, predictor->labels().intents);
  warn_of_unseen("slot types", scores.slots, predictor->labels().slot_types);
  if (command.json) {
    print(to_json(scores) + '\n');
    return 0;
  }
  std::string text = fmt::format("{:<17} {:7}\n", "examples", scores.examples);
  for (const auto& [name, value] : figures_of(scores))
    text += fmt::format("{:<17} {:7.2f}\n", name, 100 * value);
  print(text + table("intent", scores.intents) + table("slot", scores.slots));
  return 0;
}

}  // namespace reel::cli
