#include <reel/tasks/json.h>
#include <reel/tasks/learn/lessons.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/scores_view.h"
#include "cli/training_run.h"

namespace reel::cli {

int run(const LearnCommand& command) {
  if (command.lesson != "gates" && (command.text || !command.model.empty())) {
    say("reel: only the gates lesson takes --model and --text");
    return kWrongCall;
  }
  refuse_to_replace({command.model}, {command.output});
  PageFile page(command.output);

  const auto all = lessons();
  const Report report =
      std::ranges::find(all, command.lesson, &Lesson::name)
          ->run({command.seed, choose_device(command.device), command.model, command.text});
  print(command.json ? to_json(report) + '\n' : to_text(report));
  page.write(report);
  if (!page.is_wanted() && !command.json)
    say(fmt::format("for the plots, add -o {}.html", command.lesson));
  return 0;
}

}  // namespace reel::cli
