#include "encoder/fine_tune.h"

#include <algorithm>

#include "intent/centres.h"
#include "train/batches.h"

namespace reel {

ContrastTask::ContrastTask(EncoderParts& encoder, std::span<const Example> examples)
    : encoder_(encoder) {
  Vocabulary names;
  std::vector<std::string_view> texts;
  for (const Example& example : examples) {
    if (example.intents.empty()) continue;
    texts.push_back(example.text);
    ids_.push_back(encoder.opening(encoder.pieces.cut(example.text)));
    lengths_.push_back(static_cast<int>(ids_.back().size()));
    std::vector<int>& own = intents_.emplace_back();
    for (const std::string& name : example.intents) own.push_back(names.add(name));
  }
  if (names.size() < 2) throw Error("fine-tuning needs two intents or more");

  // The centres start from the first few examples of each intent, and are then learned.
  constexpr int kEnough = 16;
  std::vector<int> counts(names.size());
  std::vector<LabelledVector> sample;
  std::vector<std::string_view> sampled;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (std::ranges::all_of(intents_[i], [&](int own) { return counts[own] >= kEnough; })) continue;
    for (const int own : intents_[i]) ++counts[own];
    sample.push_back({{}, intents_[i]});
    sampled.push_back(texts[i]);
  }
  const Index width = encoder.width();
  const std::vector<float> vectors =
      encoder.encode(encoder.context, sampled).texts.to_vector<float>();
  for (Index i = 0; i < std::ssize(sample); ++i)
    sample[i].vector = std::span(vectors).subspan(i * width, width);
  const Tensor sums =
      Tensor::from(encoder.context, {names.size(), width}, Centres(sample, names.size()).sums);
  centres_.emplace(of_unit_length(sums));
}

Parameters ContrastTask::parameters() const {
  Parameters all = encoder_.parameters();
  all.push_back({"centres", *centres_});
  return all;
}

Tensor ContrastTask::targets_of(std::span<const int> examples) const {
  const Index count = centres_->value().size(0);
  std::vector<float> targets(examples.size() * count);
  for (Index i = 0; i < std::ssize(examples); ++i) {
    const std::vector<int>& own = intents_[examples[i]];
    for (const int intent : own) targets[i * count + intent] = 1 / static_cast<float>(own.size());
  }
  return Tensor::from(encoder_.context, {std::ssize(examples), count}, targets);
}

std::uint64_t ContrastTask::upload(std::span<const int> examples) {
  const Layout& layout = rows_.arrange(encoder_.context, examples, lengths_);
  batch_ = EncoderParts::upload(rows_, layout, ids_);
  targets_ = targets_of(examples);
  return key_of({layout.rows(), layout.steps(), layout.batch()});
}

StepResult ContrastTask::step(Tape& tape) {
  constexpr double kSharpness = 6;
  const Var texts = encoder_.pool(encoder_.network(tape, batch_.ids, batch_.positions));
  const Var cosines = matmul(texts, transpose(of_unit_length(tape.use(*centres_))));
  return {-mean(sum(tape.constant(targets_) * log_softmax(kSharpness * cosines), -1))};
}

void fine_tune(EncoderParts& encoder, std::span<const Example> examples, std::uint64_t seed,
               const ModelListener& listener) {
  constexpr Index kToRead = 30'000, kMostEpochs = 4;
  ContrastTask task(encoder, examples);
  const auto epochs = static_cast<int>(std::clamp<Index>(kToRead / task.size(), 1, kMostEpochs));
  listener.note(fmt::format("fine-tuning the encoder on {} texts", task.size()));
  train(encoder.context, task, encoder.fine_tuning(epochs, task.size() < 2000 ? 16 : 32, seed),
        listener);
}

}  // namespace reel
