#include <algorithm>

#include "intent/ranking.h"
#include "nlu/model_parts.h"

namespace reel {
namespace {

/// A batch's results, on the host.
struct Results {
  std::vector<float> intents;  // [batch, intents] probabilities
  std::vector<int> path;       // [rows] the best tags
  std::vector<float> tags;     // [rows, tags] probabilities
};

Results run(const Network& network, Tape& tape, const Batch& batch) {
  const Network::Outputs outputs = network(tape, batch.words);
  Results results;
  if (network.intent_head()) results.intents = softmax(outputs.intents.value()).to_vector<float>();
  if (const auto& head = network.slot_head()) {
    results.path = head->crf().decode(outputs.tags).data.to_vector<int>();
    results.tags = head->crf().marginals(outputs.tags).data.to_vector<float>();
  }
  return results;
}

std::vector<Entity> entities_of(const TagSet& tags, std::span<const Token> tokens,
                                const Results& results, const kernels::Packing& packing,
                                Index seq) {
  std::vector<int> path;
  for (Index t = 0; t < std::ssize(tokens); ++t) path.push_back(results.path[packing.row(seq, t)]);
  std::vector<Entity> entities;
  for (TokenSpan& span : tags.decode(path)) {
    float confidence = 1;
    for (int t = span.first; t < span.last; ++t) {
      confidence = std::min(confidence, results.tags[packing.row(seq, t) * tags.size() + path[t]]);
    }
    const Token& first = tokens[span.first];
    const Token& last = tokens[span.last - 1];
    entities.push_back({{first.start, last.end, std::move(span.label)},
                        {first.text.begin(), last.text.end()},
                        confidence});
  }
  return entities;
}

}  // namespace

struct Predictor::Workspace {
  explicit Workspace(const Device& device) : context(device) {}

  Context context;
  Batcher batcher;
};

Predictor::Predictor(Model model)
    : model_(std::move(model)),
      workspace_(std::make_unique<Workspace>(model_.parts().context.device())) {}

Predictor::~Predictor() = default;

Prediction Predictor::predict(std::string_view text) {
  return std::move(predict(std::span(&text, 1)).front());
}

std::vector<Prediction> Predictor::predict(std::span<const std::string_view> texts) {
  const Lexicon& lexicon = model_.parts().lexicon;
  auto& [context, batcher] = *workspace_;
  Sentences sentences;
  std::vector<std::vector<Token>> tokens;
  for (const std::string_view text : texts) tokens.push_back(lexicon.encode(text, sentences));

  std::vector<Prediction> predictions;
  for (const std::vector<int>& chosen : batches_in_order(sentences)) {
    Tape tape(context, Mode::predict);
    const Results results =
        run(model_.parts().network, tape, batcher.upload(context, sentences, chosen));
    for (Index seq = 0; seq < std::ssize(chosen); ++seq) {
      Prediction& prediction =
          predictions.emplace_back(Prediction{.text = std::string(texts[chosen[seq]])});
      const std::vector<Token>& words = tokens[chosen[seq]];
      if (const Index count = lexicon.intents.size(); count > 0 && words.empty()) {
        prediction.ranking = {{std::string(kFallbackIntent), 1}};
      } else if (count > 0) {
        prediction.ranking =
            rank_intents(lexicon.intents, std::span(results.intents).subspan(seq * count, count));
      }
      if (lexicon.has_slots())
        prediction.entities = entities_of(lexicon.tags, words, results, batcher.packing(), seq);
    }
  }
  return predictions;
}

Scores Predictor::evaluate(std::span<const Example> examples) {
  constexpr std::size_t kAtOnce = 1024;
  std::vector<Answer> answers;
  for (std::size_t first = 0; first < examples.size(); first += kAtOnce) {
    std::vector<std::string_view> texts;
    for (const Example& example :
         examples.subspan(first, std::min(kAtOnce, examples.size() - first))) {
      texts.push_back(example.text);
    }
    for (Prediction& prediction : predict(texts)) {
      Answer& answer = answers.emplace_back();
      if (!prediction.ranking.empty()) answer.intent = std::move(prediction.ranking.front().name);
      for (Entity& entity : prediction.entities) answer.spans.push_back(std::move(entity.span));
    }
  }
  const Lexicon& lexicon = model_.parts().lexicon;
  Scores scores = score(examples, answers, {lexicon.has_intents(), lexicon.has_slots()});
  if (!scores.intent_accuracy && !scores.slot_f1) {
    throw Error("there is nothing to score: the model predicts {}, and the data has none",
                lexicon.has_intents() ? "intents" : "slots");
  }
  return scores;
}

}  // namespace reel
