#include <fmt/format.h>
#include <reel/tasks/nlu/settings.h>

#include <algorithm>

namespace reel {
namespace {

int position_of(std::string_view name, const std::vector<std::string>& names,
                std::string_view kind) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    throw Error("unknown {} {}: it must be one of {}", kind, name, fmt::join(names, ", "));
  return static_cast<int>(found - names.begin());
}

void expect_size(int value, int most, std::string_view name) {
  if (value < 1 || value > most) throw Error("{} must be from 1 to {}, not {}", name, most, value);
}

constexpr double kWeightDecay = 0.05;

// Batches of one length hold too few kinds of sentence, and cost a few tenths of intent accuracy.
Settings default_preset() {
  return {.augmentation = Augmentation{},
          .training = {
              .bucket = 1,
              .optimizer = {.learning_rate = 0.003, .weight_decay = kWeightDecay, .clip_norm = 5},
              .schedule = {.decay = Schedule::Decay::linear, .decay_from = 1.0 / 3},
              .averaging = 0.7}};
}

/// The textbook BiLSTM tagger, as a yardstick for speed.
Settings plain_preset() {
  return {.architecture = {.splitting = Splitting::white_space,
                           .subwords = false,
                           .known_values = false,
                           .crf = false},
          .regularisation = {.embedding_deviation = 0.1,
                             .dropout = 0.3,
                             .recurrent_dropout = 0,
                             .label_smoothing = 0,
                             .slot_weight = 1},
          .training = {.optimizer = {.learning_rate = 0.001}}};
}

}  // namespace

std::vector<std::string> preset_names() { return {"default", "plain"}; }
std::vector<std::string> optimizer_names() { return {"adam", "adamw", "rmsprop", "sgd"}; }
std::vector<std::string> encoder_names() { return {"mlp", "rnn", "lstm"}; }

Encoder encoder_named(std::string_view name) {
  return static_cast<Encoder>(position_of(name, encoder_names(), "cell"));
}

void Architecture::check() const {
  expect_size(embedding, 4096, "the embedding's width");
  expect_size(hidden, 4096, "the hidden size");
  expect_size(layers, 16, "the number of layers");
}

Settings Settings::preset(std::string_view name) {
  return position_of(name, preset_names(), "preset") == 0 ? default_preset() : plain_preset();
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
