#include "nlu/model_parts.h"
#include "nlu/word_products.h"
#include "share_work.h"

namespace reel {

/// Takes texts all the way to predictions, on one thread.
class Predictor::Worker {
 public:
  Worker(const ModelParts& parts, Index kept_bytes)
      : parts_(parts), context_(parts.context.device()), vectors_(parts.new_cache(context_)) {
    const Network& network = parts.network;
    if (network.encoder() && !vectors_)
      products_.emplace(context_, network.embedding(), *network.encoder(), kept_bytes);
  }

  void predict(std::span<const std::string_view> texts, std::span<Prediction> out) {
    sentences_.clear();
    tokens_.clear();
    for (const std::string_view text : texts)
      tokens_.push_back(parts_.lexicon.encode(text, sentences_, bags_));
    if (vectors_) {
      vectors_->clear();
      attach_vectors(*vectors_, texts, sentences_);
    }

    for (const std::vector<int>& chosen : batches_in_order(sentences_)) {
      Tape tape(context_, Mode::predict);
      const Decoder decoder(parts_.lexicon, parts_.network, outputs_for(tape, chosen),
                            batcher_.packing());
      for (Index seq = 0; seq < std::ssize(chosen); ++seq) {
        const int i = chosen[seq];
        Reading reading = decoder.reading(seq, tokens_[i]);
        if (vectors_) reading.vector = (*vectors_)[texts[i]].text;
        out[i] = parts_.decision.predict(parts_.lexicon, texts[i], tokens_[i], std::move(reading));
      }
    }
  }

 private:
  Network::Outputs outputs_for(Tape& tape, std::span<const int> chosen) {
    const Network& network = parts_.network;
    if (!products_) return network(tape, batcher_.upload(context_, sentences_, chosen));
    const Layout layout = batcher_.arrange(context_, sentences_, chosen);
    const InputProducts xu = products_->find(tape, layout, sentences_, batcher_.words());
    return network.heads(network.encoder()->predict(tape, xu).output);
  }

  const ModelParts& parts_;
  Context context_;
  std::optional<VectorCache> vectors_;
  Batcher batcher_;
  std::optional<WordProducts> products_;
  BagCache bags_;
  Sentences sentences_;
  std::vector<std::vector<Token>> tokens_;
};

Predictor::Predictor(Model model) : model_(std::move(model)) {}

Predictor::~Predictor() = default;

std::vector<Prediction> Predictor::recognise(std::span<const std::string_view> texts) {
  constexpr Index kShare = 32;  // texts that a thread takes at a time
  constexpr Index kKeptBytes = 32 << 20;
  const Device::Driver& driver = model_.parts().context.device().driver();
  const Index shares = divide_up(std::ssize(texts), kShare);
  const Index threads = std::clamp<Index>(shares, 1, driver.threads);
  while (std::ssize(workers_) < threads) {
    // The first worker also takes every lone text. The others have as much between them.
    const Index kept_bytes = kKeptBytes / (workers_.empty() ? 1 : driver.threads - 1);
    workers_.push_back(std::make_unique<Worker>(model_.parts(), kept_bytes));
  }

  std::vector<Prediction> predictions(texts.size());
  if (threads == 1) {
    workers_.front()->predict(texts, predictions);
    return predictions;
  }
  share_work(model_.parts().context.device(), threads, shares, [&](Index thread, Index share) {
    const Index first = share * kShare;
    const Index count = std::min(kShare, std::ssize(texts) - first);
    workers_[thread]->predict(texts.subspan(first, count),
                              std::span(predictions).subspan(first, count));
  });
  return predictions;
}

std::unique_ptr<TextPredictor> Model::predictor() const {
  return std::make_unique<Predictor>(*this);
}

const SlotValues* Predictor::slot_values() const { return &model_.parts().lexicon.slot_values; }

Labels Predictor::labels() const {
  return {model_.intents(), model_.slot_types(), model_.architecture().multi_label};
}

std::vector<EpochReport> Predictor::history() const { return model_.history(); }

}  // namespace reel
