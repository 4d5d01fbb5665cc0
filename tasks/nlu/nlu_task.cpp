#include "nlu/nlu_task.h"

#include <reel/tasks/predictor.h>

#include "nlu/decoder.h"

namespace reel {

NluTask::NluTask(std::shared_ptr<ModelParts> parts, const NluData& data,
                 const std::optional<Augmentation>& augmentation)
    : parts_(std::move(parts)),
      train_(parts_->lexicon.encode(data.train, true)),
      dev_(parts_->lexicon.encode(data.dev, data.dev_in_lexicon)),
      dev_examples_(data.dev) {
  if (augmentation) augmenter_.emplace(parts_->lexicon, train_, *augmentation);
}

std::vector<int> NluTask::begin_epoch(DataRandom& random) {
  if (augmenter_) epoch_ = &augmenter_->vary(random);
  std::vector<int> lengths;
  lengths.reserve(epoch_->sentences.size());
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
  auto& [architecture, lexicon, context, network] = *parts_;
  Evaluation evaluation;
  std::vector<Answer> answers;
  for (const std::vector<int>& chosen : batches_in_order(dev_)) {
    Tape tape(context, Mode::predict);
    const Batch batch = batcher_.upload(context, dev_, chosen);
    const Network::Outputs outputs = network(tape, batch.words);
    const double share =
        static_cast<double>(chosen.size()) / static_cast<double>(dev_examples_.size());
    evaluation.loss += share * network.loss(outputs, batch).value().item();
    const Decoder decoder(lexicon, network, outputs, batcher_.packing());
    for (Index seq = 0; seq < std::ssize(chosen); ++seq) {
      const std::string& text = dev_examples_[chosen[seq]].text;
      answers.push_back(
          answer_of(decoder.prediction(seq, text, tokenize(text, lexicon.splitting))));
    }
  }
  const Scores scores = score(dev_examples_, answers, {lexicon.has_intents(), lexicon.has_slots()});
  if (scores.intent_accuracy)
    evaluation.scores.push_back({"intent_accuracy", *scores.intent_accuracy});
  if (scores.slot_f1) evaluation.scores.push_back({"slot_f1", *scores.slot_f1});
  return evaluation;
}

}  // namespace reel
