#include <reel/tasks/score/word_errors.h>
#include <reel/tasks/trigram/rescore.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/output.h"

namespace reel::cli {
namespace {

void report_errors(std::span<const NbestList> lists, std::span<const std::size_t> chosen,
                   std::span<const std::string> references) {
  WordErrors first;
  WordErrors rescored;
  WordErrors best;
  for (std::size_t i = 0; i < lists.size(); ++i) {
    std::vector<WordErrors> errors;
    for (const Hypothesis& hypothesis : lists[i].hypotheses)
      errors.push_back(word_errors(hypothesis.text, references[i]));
    first += errors.front();
    rescored += errors[chosen[i]];
    best += std::ranges::min(errors, {}, &WordErrors::errors);
  }
  say(fmt::format(
      "word error rate: first hypothesis {:.2f}%, rescored {:.2f}%, best possible {:.2f}%",
      100 * first.rate(), 100 * rescored.rate(), 100 * best.rate()));
}

}  // namespace

int run(const TrigramRescoreCommand& command) {
  const std::vector<NbestList> lists = read_nbest(command.nbest, command.reading);
  std::vector<std::string> references;
  if (!command.references.empty())
    references = read_references(command.references, lists, command.reading);
  Rescorer rescorer(TrigramModel::load(command.model, choose_device(command.device)));
  if (!command.tune.empty()) {
    const std::vector<NbestList> dev = read_nbest(command.tune[0], command.reading);
    rescorer.tune(dev, read_references(command.tune[1], dev, command.reading));
  }
  std::string weights = command.tune.empty() ? "weights, which --tune would fit to your recogniser:"
                                             : "tuned weights:";
  for (const auto& [name, value] : rescorer.weights())
    weights += fmt::format(" {} {:.3g}", name, value);
  say(weights);

  const std::vector<std::size_t> chosen = rescorer.choose(lists);
  std::string lines;
  for (std::size_t i = 0; i < lists.size(); ++i) {
    const std::string& text = lists[i].hypotheses[chosen[i]].text;
    lines += fmt::format("{}{}{}\n", lists[i].id, text.empty() ? "" : " ", text);
  }
  print_exact(lines);
  if (!references.empty()) report_errors(lists, chosen, references);
  return 0;
}

}  // namespace reel::cli
