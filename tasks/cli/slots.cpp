#include "cli/slots.h"

#include <reel/tasks/data/write.h>
#include <reel/tasks/json.h>

#include "cli/output.h"

namespace reel::cli {

ModelListener notes_to_user() {
  ModelListener listener;
  listener.on_note = say;
  return listener;
}

void write_examples(const Dataset& data, const std::filesystem::path& path,
                    const std::string& format) {
  for (const std::string& loss : write_dataset(data, path, format)) say("reel: " + loss);
  say("wrote " + path.string());
}

int run(const GrammarCommand& command) {
  std::vector<Example> examples = read_examples(command.data, command.reading);
  align_if_asked(command.reading, examples, notes_to_user());
  const Grammar grammar = induce_grammar(examples);
  print(command.json ? to_json(grammar) + '\n' : printable(describe(grammar, command.top), "\n"));
  return 0;
}

}  // namespace reel::cli
