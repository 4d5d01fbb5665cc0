#include <fmt/format.h>
#include <reel/tasks/nlu/settings.h>

#include <algorithm>

#include "data/limits.h"

namespace reel {
namespace {

int position_of(std::string_view name, const std::vector<std::string>& names,
                std::string_view kind) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    throw Error("unknown {} {}: it must be one of {}", kind, name, fmt::join(names, ", "));
  return static_cast<int>(found - names.begin());
}

constexpr double kWeightDecay = 0.05;

// Batches of one length hold too few kinds of sentence, and cost a few tenths of intent accuracy.
Settings default_preset(std::span<const Example> examples) {
  Settings settings{
      .augmentation = Augmentation{},
      .training = {
          .bucket = 1,
          .optimizer = {.learning_rate = 0.003, .weight_decay = kWeightDecay, .clip_norm = 5},
          .schedule = {.decay = Schedule::Decay::linear, .decay_from = 1.0 / 3},
          .averaging = 0.7}};
  // Only a tagger gains from more units, and only with many examples. It then needs fewer epochs.
  constexpr int kMany = 6'000;
  const auto has_spans = [](const Example& example) { return !example.spans.empty(); };
  if (std::ranges::count_if(examples, has_spans) >= kMany) {
    settings.architecture.hidden = 192;
    settings.slot_epochs = 21;
  }
  // A sigmoid for each intent learns more slowly than one softmax.
  if (labels_of(examples).multi_label) settings.training.optimizer.learning_rate = 0.007;
  return settings;
}

/// The textbook BiLSTM tagger, as a yardstick for speed.
Settings plain_preset() {
  return {.architecture = {.splitting = Splitting::white_space,
                           .spelling = Spelling::exact,
                           .known_values = false,
                           .linear = false,
                           .crf = false},
          .regularisation = {.embedding_deviation = 0.1,
                             .dropout = 0.3,
                             .recurrent_dropout = 0,
                             .label_smoothing = 0,
                             .slot_weight = 1},
          .intent_epochs = 30,
          .training = {.optimizer = {.learning_rate = 0.001}}};
}

/// The classic sentiment model of Keras's examples. It soon learns its examples by heart, so it
/// gets few epochs.
Settings keras_preset() {
  return {.architecture = {.spelling = Spelling::folded,
                           .known_values = false,
                           .bidirectional = false,
                           .linear = false,
                           .sigmoid = true,
                           .crf = false},
          .regularisation = {.embedding_deviation = 0.03,
                             .dropout = 0.2,
                             .drop_outputs = false,
                             .recurrent_dropout = 0.2,
                             .label_smoothing = 0,
                             .slot_weight = 1},
          .intent_epochs = 4,
          .training = {.bucket = 1,
                       .optimizer = {.learning_rate = 0.001},
                       .schedule = {.decay = Schedule::Decay::linear}}};
}

}  // namespace

std::vector<std::string> preset_names() { return {"default", "plain", "keras"}; }
std::vector<std::string> optimizer_names() { return {"adam", "adamw", "rmsprop", "sgd"}; }

std::vector<std::string> encoder_names() {
  std::vector<std::string> names = {"mlp"};
  for (const Cell cell : kernels::kCells) names.emplace_back(shape_of(cell).name);
  return names;
}

std::optional<Cell> encoder_named(std::string_view name) {
  position_of(name, encoder_names(), "cell");
  return kernels::cell_named(name);
}

void Architecture::check() const {
  expect_size(embedding, kMostWidth, "the embedding's width");
  expect_size(hidden, kMostWidth, "the hidden size");
  expect_size(layers, kMostLayers, "the number of layers");
}

void Settings::check() const {
  architecture.check();
  if (architecture.linear && architecture.splitting != Splitting::words) {
    throw Error("the linear model needs Splitting::words");
  }
  if (fine_tune && encoder.empty()) throw Error("there is no encoder to fine-tune");
  for (const double share : {fallback, threshold}) {
    const bool valid = share >= 0 && share < 1;
    if (!valid) throw Error("fallback and threshold must be at least 0 and below 1, not {}", share);
  }
}

Settings Settings::preset(std::string_view name, std::span<const Example> examples) {
  const std::array presets = {default_preset(examples), plain_preset(), keras_preset()};
  return presets[position_of(name, preset_names(), "preset")];
}

void Settings::use_optimizer(std::string_view name) {
  position_of(name, optimizer_names(), "optimizer");
  training.rule = Optimizer::Rule::adam;
  training.optimizer.weight_decay = name == "adamw" ? kWeightDecay : 0;
  if (name == "rmsprop") {
    training.rule = Optimizer::Rule::rmsprop;
    training.optimizer.learning_rate = 0.002;
  }
  if (name == "sgd") {
    training.rule = Optimizer::Rule::sgd;
    // Unlike the others it does not adapt to the gradients' size, and small batches are noisy.
    training.optimizer.learning_rate = 0.1 * std::min(1.0, training.batch / 32.0);
    training.optimizer.clip_norm = 5;
  }
}

}  // namespace reel
