// The decisions around a training run: what to hold out, and for how long to train.

#include <algorithm>
#include <set>
#include <tuple>

#include "nlu/nlu_task.h"

namespace reel {
namespace {

constexpr Index kUsualEpochs = 30;
constexpr Index kLeastUpdates = 1'500;  // small data needs more epochs
constexpr Index kMostUpdates = 30'000;  // and large data fewer
constexpr Index kLeastEpochs = 4, kMostEpochs = 300;

// With fewer examples, a twentieth of them is too few to judge by.
constexpr Index kLeastToHoldOut = 2'000;
constexpr Index kMostHeldOut = 1'000;

TrainOptions main_run(const Settings& settings, Index examples) {
  TrainOptions options = settings.training;
  const Index steps = divide_up(examples, std::max(options.batch, 1));
  const Index enough = std::clamp(kUsualEpochs, kLeastUpdates / steps, kMostUpdates / steps);
  options.epochs = settings.epochs.value_or(std::clamp(enough, kLeastEpochs, kMostEpochs));
  options.patience = settings.epochs ? 0 : std::max(2, options.epochs / 3);
  return options;
}

/// A short run at a falling rate, which adds to what the main run learned without undoing it.
TrainOptions closing_run(TrainOptions options) {
  options.epochs = std::max(1, options.epochs / 4);
  options.optimizer.learning_rate /= 2;
  options.schedule = {.decay = Schedule::Decay::linear, .warm_until = 0.1};
  return options;
}

/// Tells `listener` of a run as the continuation of one that has had `before` epochs.
TrainListener continued(const TrainListener& listener, int before) {
  const auto relay = [before](const auto& hear) {
    return [=](auto news) {
      news.epoch += before;
      news.epochs += before;
      if (hear) hear(news);
    };
  };
  return {relay(listener.on_progress), relay(listener.on_epoch)};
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

  const auto run = [&](const NluData& data, const TrainOptions& options,
                       const TrainListener& hears) {
    NluTask task(parts, data, settings.augmentation);
    const EpochReport kept = train(parts->context, task, options, hears);
    if (kept.dev) listener.note(fmt::format("keeping epoch {}, the best on dev", kept.epoch));
  };
  const TrainOptions options = main_run(settings, count);
  if (settings.epochs || !dev.empty() || count < kLeastToHoldOut) {
    run({examples, dev}, options, listener);
    return model;
  }

  std::ranges::shuffle(examples, DataRandom(options.seed));
  const Index held = std::min(count / 20, kMostHeldOut);
  listener.note(fmt::format("holding out {} of them as dev, to judge when to stop", held));
  int epochs_run = 0;
  TrainListener counting = listener;
  counting.on_epoch = [&](const EpochReport& report) {
    epochs_run = report.epoch;
    if (listener.on_epoch) listener.on_epoch(report);
  };
  run({std::span(examples).subspan(held), std::span(examples).first(held), true}, options,
      counting);
  listener.note("finishing on all the examples, so that none is lost");
  run({examples}, closing_run(options), continued(listener, epochs_run));
  return model;
}

}  // namespace reel
