// The decisions around a training run: what to hold out, and for how long to train.

#include <reel/tasks/data/folds.h>

#include <algorithm>

#include "encoder/fine_tune.h"
#include "nlu/check_data.h"
#include "nlu/fit_decision.h"
#include "nlu/listed_values.h"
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

TrainOptions main_run(const Settings& settings, Index examples, bool has_slots) {
  TrainOptions options = settings.training;
  const Index steps = divide_up(examples, std::max(options.batch, 1));
  const Index enough = std::clamp<Index>(has_slots ? settings.slot_epochs : settings.intent_epochs,
                                         kLeastUpdates / steps, kMostUpdates / steps);
  options.epochs = settings.epochs.value_or(std::clamp(enough, kLeastEpochs, kMostEpochs));
  options.patience = settings.epochs ? 0 : std::max(2, options.epochs / 3);
  return options;
}

/// Moves some examples to the end, and returns how many. Copies of a text go together.
std::size_t hold_out(std::vector<Example>& examples, std::uint64_t seed) {
  const auto parts = static_cast<int>(std::max<Index>(20, std::ssize(examples) / kMostHeldOut));
  const std::vector<int> folds = deal_into_folds(examples, parts, seed);
  // With few distinct texts, the last fold is empty.
  std::size_t kept = 0;
  for (std::size_t i = 0; i < folds.size(); ++i) {
    if (folds[i] != parts - 1) std::swap(examples[kept++], examples[i]);
  }
  return examples.size() - kept;
}

}  // namespace

Model train_model(const Device& device, std::vector<Example> examples, std::vector<Example> dev,
                  const std::optional<Settings>& given, const ModelListener& listener,
                  const Hints& hints) {
  Settings settings = given ? *given : Settings::preset("default", examples);
  settings.check();
  settings.training.batch *= listener.processes();
  sort_examples(examples);
  sort_examples(dev);
  const auto encoder = settings.encoder.empty()
                           ? nullptr
                           : EncoderParts::load(settings.encoder, device, settings.training.seed);
  settings.architecture.pretrained = encoder ? static_cast<int>(encoder->width()) : 0;
  const auto parts = std::make_shared<ModelParts>(
      device, settings, Lexicon::learn(examples, settings.architecture, hints, listener), false,
      encoder);
  Model model(parts);
  const Index count = std::ssize(examples);
  if (!dev.empty()) check_dev({model.intents(), model.slot_types()}, labels_of(dev));
  listener.note(fmt::format("training on {}: {}, {}{}, {}", device.name(),
                            counted(examples.size(), "example"),
                            counted(model.intents().size(), "intent"),
                            parts->lexicon.multi_label ? " (any number a text)" : "",
                            counted(model.slot_types().size(), "slot type")));

  if (!parts->lexicon.slot_values.types.empty())
    listener.note(parts->lexicon.slot_values.describe());
  warn_of_doubtful(examples, listener);

  ModelListener recording = listener;
  recording.on_epoch = [&](const EpochReport& report) {
    parts->history.emplace_back(report).seconds = 0;
    if (listener.on_epoch) listener.on_epoch(report);
  };
  const ValueLists lists = listed_values(examples, hints);
  HeldOut held{dev};
  std::optional<VectorCache> vectors = parts->new_cache(parts->context);
  const auto run_on = [&](const NluData& data) -> Run {
    return [&, data = data](const TrainOptions& options, const TrainListener& hears) mutable {
      const std::vector<Example> spares = spare_values(data.train, lists);
      data.spares = spares;
      data.vectors = vectors ? &*vectors : nullptr;
      NluTask task(parts, data, settings.augmentation);
      const EpochReport kept = train(parts->context, task, options, hears);
      if (!kept.dev) return;
      listener.note(fmt::format("keeping epoch {}, the best on dev", kept.epoch));
      double loss = 0;
      held.readings = task.read_dev(loss);
    };
  };
  const TrainOptions options = main_run(settings, count, parts->lexicon.has_slots());
  const bool holds_out = !settings.epochs && dev.empty() && count >= kLeastToHoldOut;
  const std::size_t held_count = holds_out ? hold_out(examples, options.seed) : 0;
  const auto learned = std::span(examples).first(examples.size() - held_count);
  if (encoder) {
    if (settings.fine_tune) fine_tune(*encoder, learned, options.seed, listener);
    freeze(encoder->parameters());
    listener.note(fmt::format("encoding {}", counted(examples.size() + dev.size(), "text")));
  }
  if (held_count == 0) {
    run_on({examples, dev})(options, recording);
  } else {
    held.examples = std::span(examples).last(held_count);
    listener.note(fmt::format("holding out {} of them as dev, to judge when to stop", held_count));
    train_then_close(options, recording, run_on({learned, held.examples, true}),
                     run_on({examples}));
  }
  freeze(parts->network.parameters());
  parts->decision = fit_decision(parts->lexicon, settings, learned, held, examples, vectors);
  return model;
}

}  // namespace reel
