// The decisions around training on running text: the model's size, and how it learns.

#include <cmath>
#include <numbers>
#include <numeric>

#include "lm/stream_task.h"
#include "lm/text_model_parts.h"
#include "lm/word_classes.h"
#include "train/closing_run.h"

namespace reel {
namespace {

constexpr Index kLeastToHoldOut = 20'000, kMostHeldOut = 50'000;  // in tokens

struct Plan {
  LanguageModelOptions network;
  Streams streams;
  TrainOptions training;
};

Plan plan_for(const TextModelSettings& settings, Index tokens, int processes) {
  constexpr Index kLeastUpdates = 600, kUsualEpochs = 12, kMostTokensToRead = 40'000'000;
  const bool words = settings.unit == Unit::word;
  const int wide = !words && tokens >= 2'000'000 ? 384 : 256;
  const int hidden = settings.hidden.value_or(tokens < 100'000 ? 128 : wide);
  const Index piece = std::min<Index>(settings.bptt.value_or(words ? 32 : 64), tokens);
  // A stream should have many pieces, or its state is hardly carried.
  const Index streams = processes * std::min<Index>(settings.batch.value_or(std::clamp<Index>(
                                                        tokens / processes / piece / 32, 1, 32)),
                                                    divide_up(tokens, processes * piece));
  const Index updates = divide_up(tokens, piece * streams);
  const auto epochs = static_cast<int>(std::clamp(kMostTokensToRead / tokens, Index{1},
                                                  std::max(kUsualEpochs, kLeastUpdates / updates)));
  // Text that is read only once cannot be learned by heart.
  const double repeats = std::min(1.0, (settings.epochs.value_or(epochs) - 1) / 7.0);
  return {.network = {.embedding = (hidden + 1) / 2,
                      .hidden = hidden,
                      .layers = settings.layers,
                      .cell = settings.cell,
                      .dropout = settings.dropout.value_or(repeats * (words ? 0.4 : 0.15)),
                      .recurrent_dropout =
                          settings.recurrent_dropout.value_or(repeats * (words ? 0.25 : 0.1))},
          .streams = {static_cast<int>(streams), static_cast<int>(piece), processes},
          .training = {
              .epochs = settings.epochs.value_or(epochs),
              .patience = settings.epochs ? 0 : std::max(2, epochs / 3),
              .batch = static_cast<int>(streams),
              .optimizer = {.learning_rate = settings.learning_rate.value_or(0.005),
                            .variance_decay = 0.99,
                            .weight_decay = 0.15,
                            .clip_norm = 1},
              .schedule = {.decay = Schedule::Decay::linear, .warm_until = 0.02, .decay_from = 0.2},
              .seed = settings.seed}};
}

/// The rest, and passages from all over the text: its end alone may be an index or a licence.
std::pair<WordIds, WordIds> hold_out(std::span<const int> ids) {
  constexpr Index kPassages = 10;
  const Index length = std::min(std::ssize(ids) / 30, kMostHeldOut) / kPassages;
  const Index spacing = std::ssize(ids) / kPassages;
  std::pair<WordIds, WordIds> parts;
  for (Index at = 0; at < std::ssize(ids); ++at) {
    ((at + spacing / 2) % spacing < length ? parts.second : parts.first).push_back(ids[at]);
  }
  return parts;
}

std::vector<WordIds> lines_of(std::span<const int> ids) {
  std::vector<WordIds> lines(1);
  for (const int id : ids.subspan(1)) {
    id == kSentenceEnd ? void(lines.emplace_back()) : lines.back().push_back(id);
  }
  if (lines.back().empty()) lines.pop_back();
  return lines;
}

std::shared_ptr<TextModelParts> new_model(const Device& device, Alphabet alphabet,
                                          std::span<const int> ids, const Plan& plan) {
  const std::vector<WordIds> lines = lines_of(ids);
  const int count = alphabet.tokens.size();
  // Few tokens need no classes: with one each, the first softmax is the whole of it.
  constexpr int kFewTokens = 512;
  std::vector<int> classes(count);
  std::ranges::iota(classes, 0);
  if (count > kFewTokens) classes = find_word_classes(lines, count);
  auto parts = std::make_shared<TextModelParts>(device, ContextOptions{.seed = plan.training.seed},
                                                std::move(alphabet), classes, plan.network);
  parts->network.start_from(count_words(lines, count));
  return parts;
}

}  // namespace

TextModel train_text_model(const Device& device, std::string_view text, std::string_view dev,
                           const TextModelSettings& settings, const ModelListener& listener) {
  if (settings.batch.value_or(1) < 1 || settings.bptt.value_or(1) < 1) {
    throw Error("batch and bptt must be positive");
  }
  Alphabet alphabet = Alphabet::learn(text, settings.unit);
  if (alphabet.tokens.size() <= kSentenceEnd + 1) {
    throw Error("there is nothing to learn: the text is empty, or none of its tokens comes twice");
  }
  const WordIds ids = alphabet.encode(text);
  const WordIds dev_ids = dev.empty() ? WordIds() : alphabet.encode(dev);
  if (dev_ids.size() == 1) throw Error("the dev text has no tokens");
  const bool words = settings.unit == Unit::word;
  listener.note(fmt::format("training on {}: {} {} of {} kinds; losses are in nats for each",
                            device.name(), ids.size() - 1, words ? "words" : "characters",
                            alphabet.tokens.size() - 2));
  const bool holds_out = dev.empty() && !settings.epochs && std::ssize(ids) > kLeastToHoldOut;

  const Plan plan = plan_for(settings, std::ssize(ids) - 1, listener.processes());
  plan.network.check();
  const auto parts = new_model(device, std::move(alphabet), ids, plan);
  const auto run_on = [&](std::span<const int> training, std::span<const int> judging) -> Run {
    return [&, training, judging](const TrainOptions& options, const TrainListener& hears) {
      StreamTask task(parts->context, parts->network, plan.streams, training, judging);
      const EpochReport kept = train(parts->context, task, options, hears);
      if (!kept.dev) return;
      const double loss = kept.dev->loss;
      listener.note(
          fmt::format("keeping epoch {}, the best on dev: {}", kept.epoch,
                      words ? fmt::format("perplexity {:.1f}", std::exp(loss))
                            : fmt::format("{:.3f} bits a character", loss / std::numbers::ln2)));
    };
  };
  if (holds_out) {
    const auto [rest, held] = hold_out(ids);
    listener.note(fmt::format("holding out {} of them as dev, to judge when to stop", held.size()));
    train_then_close(plan.training, listener, run_on(rest, held), run_on(ids, {}));
  } else {
    run_on(ids, dev_ids)(plan.training, listener);
  }
  freeze(parts->network.parameters());
  return TextModel(parts);
}

}  // namespace reel
