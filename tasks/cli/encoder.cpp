// What the commands do for an encoder: download it, and add to a retriever.

#include "cli/encoder.h"

#include <reel/tasks/encoder/encoder.h>
#include <reel/tasks/retriever/retriever.h>

#include "cli/output.h"
#include "cli/training_run.h"

namespace reel::cli {

std::filesystem::path encoder_folder(const std::string& name) {
  ProgressView view;
  return find_encoder(name, [&](const std::string& file, Index done, Index total) {
    view.show_download(file, done, total);
  });
}

int run(const AddCommand& command) {
  TrainingRun run({command.output}, command.reading);
  refuse_unless_model(command.output);
  const Retriever before = Retriever::load(command.model, choose_device(command.device));
  const Dataset more = read_dataset(command.data, run.reading());
  const Retriever after = before.with(more);
  say(fmt::format("took in {} examples; it had {}, and now has {}", more.examples.size(),
                  before.examples().size(), after.examples().size()));
  run.save(after);
  return 0;
}

}  // namespace reel::cli
