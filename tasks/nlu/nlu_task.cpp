#include "nlu/nlu_task.h"

namespace reel {

NluTask::NluTask(std::shared_ptr<ModelParts> parts, std::span<const Example> examples,
                 std::span<const Example> dev, const std::optional<Augmentation>& augmentation)
    : parts_(std::move(parts)),
      train_(parts_->lexicon.encode(examples)),
      dev_(parts_->lexicon.encode(dev)),
      dev_examples_(dev),
      predictor_(Model(parts_)) {
  if (augmentation) augmenter_.emplace(parts_->lexicon, train_, *augmentation);
}

std::vector<int> NluTask::begin_epoch(DataRandom& random) {
  if (augmenter_) epoch_ = &augmenter_->vary(random);
  std::vector<int> lengths;
  for (const Sentence& sentence : epoch_->sentences) lengths.push_back(sentence.length);
  return lengths;
}

std::uint64_t NluTask::upload(std::span<const int> examples) {
  batch_ = batcher_.upload(parts_->context, *epoch_, examples);
  return batch_.key();
}

StepResult NluTask::step(Tape& tape) {
  const Network& network = parts_->network;
  const Network::Outputs outputs = network(tape, batch_.words);
  std::size_t count = 0;
  if (network.intent_head())
    accuracies_[count++] = IntentHead::accuracy(outputs.intents, batch_.intents);
  if (const auto& head = network.slot_head())
    accuracies_[count++] = head->accuracy(outputs.tags, batch_.tags);
  return {network.loss(outputs, batch_), std::span(accuracies_).first(count)};
}

std::optional<Evaluation> NluTask::validate() {
  if (dev_examples_.empty()) return std::nullopt;
  const Scores scores = predictor_.evaluate(dev_examples_);
  Evaluation evaluation{.loss = dev_loss()};
  if (scores.intent_accuracy)
    evaluation.scores.push_back({"intent_accuracy", *scores.intent_accuracy});
  if (scores.slot_f1) evaluation.scores.push_back({"slot_f1", *scores.slot_f1});
  return evaluation;
}

double NluTask::dev_loss() {
  double total = 0;
  for (const std::vector<int>& chosen : batches_in_order(dev_)) {
    Tape tape(parts_->context, Mode::predict);
    const Batch batch = batcher_.upload(parts_->context, dev_, chosen);
    const Var loss = parts_->network.loss(parts_->network(tape, batch.words), batch);
    total += loss.value().item() * static_cast<double>(chosen.size());
  }
  return total / static_cast<double>(dev_.sentences.size());
}

}  // namespace reel
