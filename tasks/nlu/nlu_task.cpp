#include "nlu/nlu_task.h"

#include <reel/tasks/predictor.h>

#include <algorithm>

#include "train/batches.h"

namespace reel {

NluTask::NluTask(std::shared_ptr<ModelParts> parts, const NluData& data,
                 const std::optional<Augmentation>& augmentation)
    : parts_(std::move(parts)),
      dev_(parts_->lexicon.encode(data.dev, data.dev_in_lexicon)),
      dev_examples_(data.dev) {
  std::vector<Example> with_spares;
  if (augmentation && !data.spares.empty()) {
    with_spares.assign_range(data.train);
    with_spares.append_range(data.spares);
  }
  const std::span<const Example> all = with_spares.empty() ? data.train : with_spares;
  train_ = parts_->lexicon.encode(all, true);
  if (data.vectors != nullptr) {
    attach_vectors(*data.vectors, texts_of(all), train_);
    attach_vectors(*data.vectors, texts_of(data.dev), dev_);
  }
  if (augmentation)
    augmenter_.emplace(parts_->lexicon, train_, *augmentation, std::ssize(data.spares));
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

// The loss is a mean over texts and another over words, so each takes its own weight.
double NluTask::weigh(std::span<const int> own, std::span<const int> whole) {
  const std::array shares = {
      share_of(own, whole, [&](int i) { return epoch_->sentences[i].intent != kNone ? 1 : 0; }),
      share_of(own, whole, [&](int i) {
        return std::ranges::count_if(epoch_->words_of(epoch_->sentences[i]),
                                     [](const Word& word) { return word.tag != kNone; });
      })};
  batch_.shares = Tensor::from<double>(parts_->context, {2}, shares);
  return 1;
}

StepResult NluTask::step(Tape& tape) {
  const Network& network = parts_->network;
  const Network::Outputs outputs = network(tape, batch_);
  std::size_t count = 0;
  if (const auto& head = network.intent_head())
    accuracies_[count++] = head->accuracy(outputs.intents, batch_.intents);
  if (const auto& head = network.slot_head())
    accuracies_[count++] = head->accuracy(outputs.tags, batch_.tags);
  return {network.loss(outputs, batch_), std::span(accuracies_).first(count)};
}

std::vector<Reading> NluTask::read_dev(double& loss) {
  const Network& network = parts_->network;
  std::vector<Reading> readings;
  for (const std::vector<int>& chosen : batches_in_order(dev_)) {
    Tape tape(parts_->context, Mode::predict);
    const Batch batch = batcher_.upload(parts_->context, dev_, chosen);
    const Network::Outputs outputs = network(tape, batch);
    const double share =
        static_cast<double>(chosen.size()) / static_cast<double>(dev_examples_.size());
    loss += share * network.loss(outputs, batch).value().item();
    const Decoder decoder(parts_->lexicon, network, outputs, batcher_.packing());
    for (Index seq = 0; seq < std::ssize(chosen); ++seq) {
      readings.push_back(
          decoder.reading(seq, tokens_of(dev_examples_[chosen[seq]], parts_->lexicon.splitting)));
    }
  }
  return readings;
}

std::optional<Evaluation> NluTask::validate() {
  if (dev_examples_.empty()) return std::nullopt;
  const Lexicon& lexicon = parts_->lexicon;
  Evaluation evaluation;
  std::vector<Answer> answers;
  for (Reading& reading : read_dev(evaluation.loss)) {
    const Example& example = dev_examples_[answers.size()];
    answers.push_back(answer_of(Decision().predict(
        lexicon, example.text, tokens_of(example, lexicon.splitting), std::move(reading))));
  }
  evaluation.scores =
      headline_of(score(dev_examples_, answers, {lexicon.has_intents(), lexicon.has_slots()}),
                  lexicon.multi_label);
  return evaluation;
}

}  // namespace reel
