// The decisions around a training run: what to hold out, and for how long to train.

#include <reel/tasks/score/stats.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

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

void warn_of_doubtful(std::span<const Example> examples, const ModelListener& listener) {
  constexpr std::size_t kMostNamed = 5;
  if (!listener.on_note) return;
  const std::vector<Conflict> conflicts = find_conflicts(examples);
  for (std::size_t i = 0; i < std::min(kMostNamed, conflicts.size()); ++i)
    listener.note("warning: " + describe(conflicts[i]));
  if (conflicts.size() > kMostNamed)
    listener.note(fmt::format("warning: {} more such texts; reel stats lists them",
                              conflicts.size() - kMostNamed));

  std::map<std::string_view, int> counts;
  for (const Example& example : examples) {
    for (const std::string& intent : example.intents) ++counts[intent];
  }
  std::erase_if(counts, [](const auto& own) { return own.second > 1; });
  if (!counts.empty()) {
    listener.note(fmt::format("warning: {} with only one example, such as {}",
                              counted(counts.size(), "intent"), counts.begin()->first));
  }
}

void sort(std::vector<Example>& examples) {
  std::ranges::sort(examples, {}, [](const Example& e) {
    return std::tie(e.text, e.intents, e.spans, e.tagged, e.has_intent_set);
  });
}

}  // namespace

Model train_model(const Device& device, std::vector<Example> examples, std::vector<Example> dev,
                  const Settings& settings, const ModelListener& listener, const Hints& hints) {
  settings.check();
  sort(examples);
  sort(dev);
  const auto parts = std::make_shared<ModelParts>(
      device, settings, Lexicon::learn(examples, settings.architecture, hints, listener));
  Model model(parts);
  const Index count = std::ssize(examples);
  if (!dev.empty()) check_dev(model, dev);
  listener.note(fmt::format("training on {}: {}, {}{}, {}", device.name(),
                            counted(examples.size(), "example"),
                            counted(model.intents().size(), "intent"),
                            parts->lexicon.multi_label ? " (any number a text)" : "",
                            counted(model.slot_types().size(), "slot type")));

  warn_of_doubtful(examples, listener);

  ModelListener recording = listener;
  recording.on_epoch = [&](const EpochReport& report) {
    parts->history.emplace_back(report).seconds = 0;
    if (listener.on_epoch) listener.on_epoch(report);
  };
  const std::vector<Example> spares = spare_values(examples, listed_values(examples, hints));
  std::span<const Example> learned = examples;
  HeldOut held{dev};
  const auto run_on = [&](const NluData& data) -> Run {
    return [&, data](const TrainOptions& options, const TrainListener& hears) {
      NluTask task(parts, data, settings.augmentation);
      const EpochReport kept = train(parts->context, task, options, hears);
      if (!kept.dev) return;
      listener.note(fmt::format("keeping epoch {}, the best on dev", kept.epoch));
      double loss = 0;
      held.readings = task.read_dev(loss);
    };
  };
  const TrainOptions options = main_run(settings, count, parts->lexicon.has_slots());
  if (settings.epochs || !dev.empty() || count < kLeastToHoldOut) {
    run_on({examples, dev, false, spares})(options, recording);
  } else {
    std::ranges::shuffle(examples, DataRandom(options.seed));
    held.examples = learned.last(std::min(count / 20, kMostHeldOut));
    learned = learned.first(learned.size() - held.examples.size());
    listener.note(
        fmt::format("holding out {} of them as dev, to judge when to stop", held.examples.size()));
    train_then_close(options, recording, run_on({learned, held.examples, true, spares}),
                     run_on({examples, {}, false, spares}));
  }
  parts->decision = fit_decision(parts->lexicon, settings, learned, held, examples);
  return model;
}

}  // namespace reel
