// The decisions around a training run: what to hold out, and for how long to train.

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "nlu/nlu_task.h"

namespace reel {
namespace {

constexpr Index kUsualEpochs = 35;
constexpr Index kLeastUpdates = 1'500;  // small data needs more epochs
constexpr Index kMostUpdates = 30'000;  // and large data fewer
constexpr Index kLeastEpochs = 4, kMostEpochs = 300;

// Below this, a part large enough to judge by would cost more than it tells.
constexpr Index kLeastToHoldOut = 2'000;
constexpr Index kMostHeldOut = 1'000;

int planned_epochs(Index examples, Index batch) {
  const Index steps = divide_up(examples, std::max(batch, Index{1}));
  const Index epochs = std::clamp(kUsualEpochs, kLeastUpdates / steps, kMostUpdates / steps);
  return static_cast<int>(std::clamp(epochs, kLeastEpochs, kMostEpochs));
}

std::set<std::string> labels_of(const Example& example) {
  std::set<std::string> labels(example.intents.begin(), example.intents.end());
  for (const Span& span : example.spans) labels.insert("slot " + span.label);
  return labels;
}

/// Takes about one example in twenty, but none with a label that is rare.
std::vector<Example> hold_out(std::vector<Example>& examples, std::uint64_t seed) {
  constexpr int kRare = 20;
  std::map<std::string, int> counts;
  for (const Example& example : examples) {
    for (const std::string& label : labels_of(example)) ++counts[label];
  }
  const auto is_rare = [&](const std::string& label) { return counts[label] < kRare; };
  DataRandom random(seed);
  std::ranges::shuffle(examples, random);
  const Index wanted = std::min(std::ssize(examples) / 20, kMostHeldOut);
  std::vector<Example> kept;
  std::vector<Example> held;
  for (Example& example : examples) {
    const bool holds =
        std::ssize(held) < wanted && std::ranges::none_of(labels_of(example), is_rare);
    (holds ? held : kept).push_back(std::move(example));
  }
  examples = std::move(kept);
  return held;
}

void sort(std::vector<Example>& examples) {
  std::ranges::sort(examples, {}, [](const Example& e) {
    return std::tie(e.text, e.intents, e.spans, e.tagged);
  });
}

}  // namespace

Model train_model(const Device& device, std::vector<Example> examples, std::vector<Example> dev,
                  const Settings& settings, const ModelListener& listener) {
  const auto note = [&](const std::string& line) {
    if (listener.on_note) listener.on_note(line);
  };
  settings.architecture.check();
  sort(examples);
  sort(dev);
  const bool holds_out = !settings.epochs && dev.empty() && std::ssize(examples) >= kLeastToHoldOut;
  if (holds_out) dev = hold_out(examples, settings.training.seed);

  auto parts = std::make_shared<ModelParts>(device, settings,
                                            Lexicon::learn(examples, settings.architecture));
  const Model model(parts);
  note(fmt::format("training on {}: {} examples, {} intents, {} slot types", device.name(),
                   examples.size(), model.intents().size(), model.slot_types().size()));
  if (holds_out && !dev.empty())
    note(fmt::format("{} more examples are held out, to judge when to stop", dev.size()));

  TrainOptions options = settings.training;
  options.epochs = settings.epochs.value_or(planned_epochs(std::ssize(examples), options.batch));
  options.patience = settings.epochs ? 0 : std::max(2, options.epochs / 3);
  NluTask task(parts, examples, dev, settings.augmentation);
  const EpochReport kept = train(parts->context, task, options, listener);
  if (kept.dev) note(fmt::format("keeping epoch {}, the best on dev", kept.epoch));
  return model;
}

}  // namespace reel
