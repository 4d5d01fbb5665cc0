#include <reel/tasks/nlu/model.h>
#include <reel/tasks/predictor.h>
#include <reel/tasks/qa/qa_model.h>
#include <reel/tasks/retriever/retriever.h>
#include <reel/tasks/trigram/model.h>

#include <algorithm>

#include "model_file.h"

namespace reel {

Prediction TextPredictor::predict(std::string_view text) {
  return std::move(predict(std::span(&text, 1)).front());
}

void TextPredictor::explain() {
  throw Error("only a retriever can show the examples behind its answers");
}

std::vector<Answer> TextPredictor::answer(std::span<const Example> examples) {
  constexpr std::size_t kAtOnce = 1024;
  std::vector<Answer> answers;
  for (std::size_t first = 0; first < examples.size(); first += kAtOnce) {
    const auto some = examples.subspan(first, std::min(kAtOnce, examples.size() - first));
    for (Prediction& prediction : predict(texts_of(some)))
      answers.push_back(answer_of(std::move(prediction)));
  }
  return answers;
}

Scores TextPredictor::evaluate(std::span<const Example> examples) {
  const auto [intents, slot_types, multi_label] = labels();
  const bool has_intents = !intents.empty();
  Scores scores = score(examples, answer(examples), {has_intents, !slot_types.empty()});
  if (!scores.intent_f1 && !scores.out_of_scope_recall && !scores.slot_f1) {
    throw Error("there is nothing to score: the model predicts {}, and the data has none",
                has_intents ? "intents" : "slots");
  }
  return scores;
}

std::unique_ptr<TextPredictor> make_predictor(const ModelFile& file) {
  if (file.kind() == ModelKind::trigram_or_real)
    return std::make_unique<TrigramPredictor>(TrigramModel(file));
  if (file.kind() == ModelKind::retriever) return Retriever(file).predictor();
  if (file.kind() == ModelKind::questions) return QaModel(file).predictor();
  if (file.kind() == ModelKind::language) {
    throw Error("a language model has no labels to predict; reel lm sample writes with it");
  }
  return Model(file).predictor();
}

std::unique_ptr<TextPredictor> load_predictor(const std::filesystem::path& path,
                                              const Device& device) {
  return make_predictor(ModelFile(path, device));
}

Answer answer_of(Prediction prediction) {
  Answer answer;
  std::span<RankedIntent> ranking = prediction.ranking;
  answer.fell_back = !ranking.empty() && ranking.front().name == kOutOfScope;
  if (answer.fell_back) ranking = ranking.subspan(1);
  if (!ranking.empty()) {
    answer.intent = std::move(ranking.front().name);
    answer.confidence = ranking.front().confidence;
  }
  if (prediction.intents) {
    answer.intents.emplace();
    for (RankedIntent& intent : *prediction.intents)
      answer.intents->push_back(std::move(intent.name));
  }
  for (Entity& entity : prediction.entities) {
    answer.spans.push_back(std::move(entity.span));
    answer.span_confidences.push_back(entity.confidence);
  }
  return answer;
}

}  // namespace reel
