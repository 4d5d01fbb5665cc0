// Training a QA model, and its file.

#include <re2/re2.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

#include "nlu/lexicon.h"
#include "qa/qa_task.h"
#include "slots/slot_label.h"

namespace reel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Questions, labels, texts, shift)

namespace {

using nlohmann::json;

/// "BookRestaurant" and "book_restaurant" give two words each.
std::string in_words(std::string label) {
  RE2::GlobalReplace(&label, R"((\p{Ll})(\p{Lu}))", R"(\1 \2)");
  RE2::GlobalReplace(&label, R"([_./\s-]+)", " ");
  return label;
}

Questions questions_for(std::vector<std::string> labels,
                        const std::map<std::string, std::string>& given,
                        fmt::format_string<std::string> usual) {
  Questions questions{std::move(labels)};
  for (const std::string& label : questions.labels) {
    questions.texts.push_back(given.contains(label) ? given.at(label)
                                                    : fmt::format(usual, in_words(label)));
  }
  return questions;
}

/// From the time of one batch. A step of training costs three to four times its forward pass.
std::string expected_time(const QaParts& parts, std::span<const std::vector<int>> asked,
                          int epochs) {
  Context& context = parts.pointer.encoder().context;
  const auto sample = asked.first(std::min<std::size_t>(asked.size(), 16));
  parts.pointer.scores(context, sample);
  const double each = context.backend().seconds_of([&] { parts.pointer.scores(context, sample); }) /
                      static_cast<double>(sample.size());
  const auto labels = static_cast<double>(parts.intents.labels.size() + parts.slots.labels.size());
  return fmt::format(
      "expect about {:.0f} min to train, on {} questions in each of {} epochs, and {:.2f} s to "
      "answer a text",
      std::ceil(3.5 * each * static_cast<double>(asked.size()) * epochs / 60), asked.size(), epochs,
      each * labels);
}

}  // namespace

QaModel::QaModel(const Device& device, const Dataset& data, const QaSettings& settings,
                 const ModelListener& listener) {
  std::vector<Example> examples = data.examples;
  sort_examples(examples);
  const Labels labels = labels_of(examples);
  std::set<std::string> slots;
  int repeats = 0;
  for (const Example& example : examples) {
    tokens_of(example, Splitting::words);  // throws if it has too many
    std::set<std::string> own;
    for (const Span& span : with_joined_labels(example.spans)) own.insert(span.label);
    repeats += own.size() < example.spans.size() ? 1 : 0;
    slots.merge(own);
  }
  if (repeats > 0) {
    listener.note(
        fmt::format("warning: {} of the examples have a slot type twice, and a question finds only "
                    "one span; the other methods find all",
                    repeats));
  }
  if (labels.intents.empty() && slots.empty())
    throw Error("there is nothing to learn: the data has no slots and no intents");
  const bool multi_label = (settings.multi_label || labels.multi_label) && !labels.intents.empty();
  const auto parts = std::make_shared<QaParts>(
      Pointer(EncoderParts::load(settings.encoder, device, settings.seed)),
      questions_for(labels.intents, settings.questions.intents, "is the intent about {}?"),
      questions_for({slots.begin(), slots.end()}, settings.questions.slots,
                    "What is the {} mentioned in this sentence?"),
      multi_label ? std::optional(settings.threshold) : std::nullopt,
      SlotValues::learn(examples, data.hints));
  parts->pointer.start_from(settings.encoder);

  QaTask task(*parts, examples);
  DataRandom random(settings.seed);
  task.begin_epoch(random);
  // The loss stalls for some hundreds of steps, before questions are matched with texts.
  constexpr Index kToAsk = 30'000;
  const int epochs = settings.epochs.value_or(
      std::clamp<Index>(kToAsk / std::max<Index>(1, std::ssize(task.asked())), 2, 24));
  listener.note("training on " + device.name());
  listener.note(expected_time(*parts, task.asked(), epochs));
  EncoderParts& encoder = parts->pointer.encoder();
  TrainOptions options = encoder.fine_tuning(
      epochs, listener.processes() * settings.batch.value_or(16), settings.seed);
  options.optimizer.learning_rate =
      settings.learning_rate.value_or(options.optimizer.learning_rate);
  train(encoder.context, task, options, listener);
  freeze(task.parameters());
  parts_ = parts;
}

QaModel::QaModel(const ModelFile& file) {
  file.read(ModelKind::questions, [&](ModelFile::Reader& reader) {
    const auto field = [&](const char* name) { return json::parse(reader.field(name)); };
    const json threshold = field("threshold");
    parts_ = std::make_shared<QaParts>(
        Pointer(EncoderParts::read(reader, file)), field("intents").get<Questions>(),
        field("slots").get<Questions>(),
        threshold.is_null() ? std::nullopt : std::optional(threshold.get<double>()),
        SlotValues::from_json(reader.field("slot_values")));
    for (const Questions* own : {&parts_->intents, &parts_->slots}) {
      if (own->labels.size() != own->texts.size())
        throw Error("its questions do not match its labels");
      for (const std::string& question : own->texts)
        parts_->pointer.query(question, {});  // throws if it is too long
    }
    reader.fill(parts_->pointer.parameters());
  });
}

void QaModel::save(const std::filesystem::path& path) const {
  const EncoderParts& encoder = parts_->pointer.encoder();
  ModelWriter file(encoder.context.device(), ModelKind::questions);
  encoder.write(file);
  file.add(parts_->pointer.parameters());
  file.add_field("intents", json(parts_->intents).dump());
  file.add_field("slots", json(parts_->slots).dump());
  file.add_field("threshold", (parts_->threshold ? json(*parts_->threshold) : json()).dump());
  file.add_field("slot_values", parts_->slot_values.to_json());
  file.save(path);
}

}  // namespace reel
