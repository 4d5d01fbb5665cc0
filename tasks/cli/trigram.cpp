#include "cli/commands.h"
#include "cli/output.h"
#include "cli/training_run.h"
#include "data/output_folder.h"

namespace reel::cli {

int run(const TrigramDatasetCommand& command) {
  choose_device(command.device);  // none is needed, but one that is named must be there
  const TrigramFolder folder(command.output);
  folder.expect_replaceable();
  OutputFolder made(command.output);
  ReadOptions reading = command.reading;
  reading.on_file = [&](const std::filesystem::path& file) {
    refuse_to_replace({file}, folder.files());
    if (file.filename() == "lm.arpa" && TrigramFolder(file.parent_path()).exists()) {
      throw Error("{}: is a data set, whose fakes are no real text; move it out of the corpus",
                  file.parent_path().string());
    }
  };
  Vocabulary words = new_word_list();
  auto documents = read_corpus(command.corpus, words, reading);
  const TrigramDataset data =
      make_trigram_dataset(std::move(words), std::move(documents), command.options);
  folder.write(data);
  made.keep();
  say(fmt::format(
      "wrote {}: {} sentences of each class to train on, and {} for each of dev and test",
      command.output.string(), data.train.real.size(), data.test.real.size()));
  return 0;
}

int run(const TrigramTrainCommand& command) {
  TrainingRun run(command, command.reading);
  const TrigramFolder folder(command.folder, run.reading());
  refuse_to_replace(folder.files(), {command.output, command.log});
  TrigramSettings settings = command.settings;
  settings.method = command.method == "direct" ? TrigramMethod::direct : TrigramMethod::lm;
  const Device device = run.open(command.device);
  RunIdentity identity = identity_of("trigram train", settings);
  identity.add("--method", command.method);
  identity.add("--order", settings.order);
  for (const std::filesystem::path& file : folder.files()) {
    if (file.stem() != "test") identity.add_file("the data's " + file.filename().string(), file);
  }
  run.save(train_trigram_model(device, folder, settings, run.start(identity)));
  return 0;
}

}  // namespace reel::cli
