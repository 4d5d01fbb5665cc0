#include <reel/tasks/nlu/model.h>
#include <reel/tasks/predictor.h>
#include <reel/tasks/qa/qa_model.h>
#include <reel/tasks/retriever/retriever.h>
#include <reel/tasks/trigram/model.h>

#include <algorithm>
#include <ranges>

#include "model_file.h"
#include "predictor_factory.h"
#include "slots/slot_values.h"
#include "values/given.h"

namespace reel {
namespace {

std::vector<SpanReading> readings_of(const SlotValues& values, const Example& example, Moment now) {
  std::vector<Span> spans = example.spans;
  values.resolve(example.text, spans, now);
  std::vector<SpanReading> readings;
  readings.reserve(spans.size());
  for (const Span& span : spans)
    readings.push_back({span.label, span.canonical, values.types.contains(span.label)});
  return readings;
}

}  // namespace

void TextPredictor::add_values(Prediction& prediction, Moment now) const {
  if (prediction.entities.empty()) return;
  std::vector<Span> spans(std::from_range, prediction.entities |
                                               std::views::transform(&Entity::span) |
                                               std::views::as_rvalue);
  slot_values()->resolve(prediction.text, spans, now);
  for (auto [entity, span] : std::views::zip(prediction.entities, spans)) {
    entity.value = std::exchange(span.value, {});
    entity.span = std::move(span);
  }
}

std::vector<Prediction> TextPredictor::predict(std::span<const std::string_view> texts) {
  std::vector<Prediction> predictions = recognise(texts);
  const Moment now = now_ ? *now_ : local_now();
  for (Prediction& prediction : predictions) add_values(prediction, now);
  return predictions;
}

Prediction TextPredictor::predict(std::string_view text) {
  return std::move(predict(std::span(&text, 1)).front());
}

void TextPredictor::explain() {
  throw Error("only a retriever can show the examples behind its answers");
}

std::vector<Answer> TextPredictor::answer(std::span<const Example> examples) {
  constexpr std::size_t kAtOnce = 1024;
  const Moment undated = now_ ? *now_ : moment_of(examples).value_or(local_now());
  std::vector<Answer> answers;
  for (const std::span<const Example> some : examples | std::views::chunk(kAtOnce)) {
    std::vector<Prediction> predictions = recognise(texts_of(some));
    for (auto [example, prediction] : std::views::zip(some, predictions)) {
      const Moment now = example.now.value_or(undated);
      add_values(prediction, now);
      Answer& answer = answers.emplace_back(answer_of(std::move(prediction)));
      if (const SlotValues* values = slot_values())
        answer.readings = readings_of(*values, example, now);
    }
  }
  return answers;
}

Scores TextPredictor::evaluate(std::span<const Example> examples) {
  const auto [intents, slot_types, multi_label] = labels();
  const bool has_intents = !intents.empty();
  Scores scores = score(examples, answer(examples), {has_intents, !slot_types.empty()});
  if (!scores.intent_f1 && !scores.out_of_scope_recall && !scores.slot_f1 && !scores.frame_f1) {
    throw Error("there is nothing to score: the model predicts {}, and the data has none",
                has_intents ? "intents" : "slots");
  }
  return scores;
}

PredictorFactory predictor_factory(const ModelFile& file) {
  const auto of = [](const auto& model) -> PredictorFactory {
    return [model] { return model.predictor(); };
  };
  if (file.kind() == ModelKind::trigram_or_real)
    return [model = TrigramModel(file)] { return std::make_unique<TrigramPredictor>(model); };
  if (file.kind() == ModelKind::retriever) return of(Retriever(file));
  if (file.kind() == ModelKind::questions) return of(QaModel(file));
  if (file.kind() == ModelKind::language) {
    throw Error("a language model has no labels to predict; reel lm sample writes with it");
  }
  return of(Model(file));
}

std::unique_ptr<TextPredictor> make_predictor(const ModelFile& file) {
  return predictor_factory(file)();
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
    answer.spans.emplace_back(std::move(entity.span)).value = std::move(entity.value);
    answer.span_confidences.push_back(entity.confidence);
  }
  return answer;
}

}  // namespace reel
