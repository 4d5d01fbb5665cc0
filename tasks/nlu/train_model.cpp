// The decisions around a training run: what to hold out, and for how long to train.

#include <algorithm>
#include <set>
#include <tuple>

#include "nlu/nlu_task.h"
#include "train/closing_run.h"

namespace reel {
namespace {

constexpr Index kLeastUpdates = 1'500;  // small data needs more epochs
constexpr Index kMostUpdates = 30'000;  // and large data fewer
constexpr Index kLeastEpochs = 4, kMostEpochs = 300;

// With fewer examples, a twentieth of them is too few to judge by.
constexpr Index kLeastToHoldOut = 2'000;
constexpr Index kMostHeldOut = 1'000;

TrainOptions main_run(const Settings& settings, Index examples) {
  TrainOptions options = settings.training;
  const Index steps = divide_up(examples, std::max(options.batch, 1));
  const Index enough =
      std::clamp<Index>(settings.usual_epochs, kLeastUpdates / steps, kMostUpdates / steps);
  options.epochs = settings.epochs.value_or(std::clamp(enough, kLeastEpochs, kMostEpochs));
  options.patience = settings.epochs ? 0 : std::max(2, options.epochs / 3);
  return options;
}

/// Dev data that the model cannot get right would make the first epoch look the best.
void check_dev(const Model& model, std::span<const Example> dev) {
  const auto check = [&](std::string_view kind, const std::set<std::string>& labels,
                         const std::vector<std::string>& known) {
    if (labels.empty() || known.empty()) return false;
    if (std::ranges::none_of(known,
                             [&](const std::string& label) { return labels.contains(label); })) {
      throw Error("the training data has none of the dev data's {}, such as {}", kind,
                  *labels.begin());
    }
    return true;
  };
  std::set<std::string> intents;
  std::set<std::string> types;
  for (const Example& example : dev) {
    intents.insert(example.intents.begin(), example.intents.end());
    for (const Span& span : example.spans) types.insert(span.label);
  }
  const bool judges_intents = check("intents", intents, model.intents());
  if (!check("slot types", types, model.slot_types()) && !judges_intents) {
    throw Error("the dev data has no {} to judge by",
                model.intents().empty() ? "slots" : "intents");
  }
}

std::string counted(std::size_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

void sort(std::vector<Example>& examples) {
  std::ranges::sort(examples, {}, [](const Example& e) {
    return std::tie(e.text, e.intents, e.spans, e.tagged);
  });
}

}  // namespace

Model train_model(const Device& device, std::vector<Example> examples, std::vector<Example> dev,
                  const Settings& settings, const ModelListener& listener) {
  settings.architecture.check();
  sort(examples);
  sort(dev);
  const auto parts = std::make_shared<ModelParts>(device, settings,
                                                  Lexicon::learn(examples, settings.architecture));
  Model model(parts);
  const Index count = std::ssize(examples);
  if (!dev.empty()) check_dev(model, dev);
  listener.note(fmt::format(
      "training on {}: {}, {}, {}", device.name(), counted(examples.size(), "example"),
      counted(model.intents().size(), "intent"), counted(model.slot_types().size(), "slot type")));

  const auto run_on = [&](const NluData& data) -> Run {
    return [&, data](const TrainOptions& options, const TrainListener& hears) {
      NluTask task(parts, data, settings.augmentation);
      const EpochReport kept = train(parts->context, task, options, hears);
      if (kept.dev) listener.note(fmt::format("keeping epoch {}, the best on dev", kept.epoch));
    };
  };
  const TrainOptions options = main_run(settings, count);
  if (settings.epochs || !dev.empty() || count < kLeastToHoldOut) {
    run_on({examples, dev})(options, listener);
    return model;
  }

  std::ranges::shuffle(examples, DataRandom(options.seed));
  const Index held = std::min(count / 20, kMostHeldOut);
  listener.note(fmt::format("holding out {} of them as dev, to judge when to stop", held));
  train_then_close(
      options, listener,
      run_on({std::span(examples).subspan(held), std::span(examples).first(held), true}),
      run_on({examples}));
  return model;
}

}  // namespace reel
