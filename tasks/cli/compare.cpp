#include <fmt/format.h>
#include <reel/tasks/json.h>
#include <reel/tensor/atomic_file.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/training_run.h"

namespace reel::cli {
namespace {

std::string table_of(const Comparison& comparison) {
  std::string text = fmt::format(
      "Accuracy in per cent on {} test sentences, in all and by their "
      "words\n\n{:<42}{:<9}{:>6}{:>14}",
      comparison.sentences, "features", "learner", "all", "95% interval");
  for (std::size_t group = 0; group < kLengthGroups.size(); ++group)
    text += fmt::format("{:>7}", length_group_name(group));
  for (const MethodResult& result : comparison.results) {
    text += fmt::format(
        "\n{:<42}{:<9}{:6.1f}{:>14}", result.features, result.learner, 100 * result.accuracy,
        fmt::format("{:.1f} to {:.1f}", 100 * result.interval[0], 100 * result.interval[1]));
    for (const std::optional<double>& accuracy : result.by_length) {
      text += accuracy ? fmt::format("{:7.1f}", 100 * *accuracy) : fmt::format("{:>7}", "-");
    }
  }
  if (!comparison.skipped.empty())
    text += fmt::format("\n\nSkipped, for want of --tagger:\n  {}",
                        fmt::join(comparison.skipped, "\n  "));
  return text + '\n';
}

/// Of the best SVM, whose margins are no probabilities until they are calibrated.
std::string plot_of(const Comparison& comparison) {
  constexpr int kWidth = 50;
  const MethodResult& best = *std::ranges::max_element(
      comparison.results, {},
      [](const MethodResult& result) { return result.learner == "SVM" ? result.accuracy : -1; });
  std::string text =
      fmt::format("\nFrom margin to probability: {}, SVM\n\nmargin  real  fitted\n", best.features);
  for (const auto& [margin, real] : best.bins) {
    text += fmt::format("{:6.2f}  {:.2f}    {:.2f}  {}\n", margin, real,
                        probability_of(best.calibration.log_odds(margin)),
                        std::string(std::lround(real * kWidth), '#'));
  }
  return text;
}

}  // namespace

int run(const TrigramCompareCommand& command) {
  const TrigramFolder folder(command.folder, command.reading);
  Paths inputs = folder.files();
  inputs.append_range(command.models);
  inputs.push_back(command.tagger);
  refuse_to_replace(inputs, {command.plot});
  if (!command.plot.empty()) const AtomicFile can_be_written(command.plot);

  const Device device = choose_device(command.device);
  CompareOptions options{.trains_networks = !command.no_training, .seed = command.seed};
  if (!command.tagger.empty()) options.tagger = Model::load(command.tagger, device);
  for (const auto& model : command.models)
    options.models.push_back(TrigramModel::load(model, device));
  ProgressView view;
  const Comparison comparison = compare_methods(device, folder, options, view.listener());

  print(command.json ? to_json(comparison) + '\n' : table_of(comparison) + plot_of(comparison));
  if (command.plot.empty()) return 0;
  AtomicFile plot(command.plot);
  plot.write(margin_plot(comparison));
  plot.commit();
  return 0;
}

}  // namespace reel::cli
