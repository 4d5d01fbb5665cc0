#include "nlu/model_parts.h"

namespace reel {

struct Predictor::Workspace {
  explicit Workspace(const Device& device) : context(device) {}

  Context context;
  Batcher batcher;
};

Predictor::Predictor(Model model)
    : model_(std::move(model)),
      workspace_(std::make_unique<Workspace>(model_.parts().context.device())) {}

Predictor::~Predictor() = default;

std::vector<Prediction> Predictor::predict(std::span<const std::string_view> texts) {
  const ModelParts& parts = model_.parts();
  auto& [context, batcher] = *workspace_;
  Sentences sentences;
  std::vector<std::vector<Token>> tokens;
  for (const std::string_view text : texts) tokens.push_back(parts.lexicon.encode(text, sentences));

  std::vector<Prediction> predictions;
  for (const std::vector<int>& chosen : batches_in_order(sentences)) {
    Tape tape(context, Mode::predict);
    const Batch batch = batcher.upload(context, sentences, chosen);
    const Decoder decoder(parts.lexicon, parts.network, parts.network(tape, batch.words),
                          batcher.packing());
    for (Index seq = 0; seq < std::ssize(chosen); ++seq) {
      const int i = chosen[seq];
      predictions.push_back(parts.decision.predict(parts.lexicon, texts[i], tokens[i],
                                                   decoder.reading(seq, tokens[i])));
    }
  }
  return predictions;
}

Labels Predictor::labels() const {
  return {model_.intents(), model_.slot_types(), model_.architecture().multi_label};
}

std::vector<EpochReport> Predictor::history() const { return model_.history(); }

}  // namespace reel
