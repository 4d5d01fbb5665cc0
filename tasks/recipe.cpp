#include <fmt/ranges.h>
#include <reel/tasks/distil.h>
#include <reel/tasks/frames/aligner.h>
#include <reel/tasks/option_ranges.h>
#include <reel/tasks/recipe.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>

#include "data/labelled.h"
#include "values/given.h"

namespace reel {
namespace {

void expect_among(const std::vector<std::string>& names, const std::optional<std::string>& name,
                  std::string_view option) {
  if (name && !std::ranges::contains(names, *name))
    throw Error("{} must be one of {}, not {}", option, fmt::join(names, ", "), *name);
}

void check_ranges(const Recipe& recipe) {
  const auto within = [](const auto& range, const auto& given, std::string_view option) {
    if (given) expect_within(range, *given, option);
  };
  within(kEpochRange, recipe.epochs, "--epochs");
  within(kBatchRange, recipe.batch, "--batch");
  within(kHiddenRange, recipe.hidden, "--hidden");
  within(kLayerRange, recipe.layers, "--layers");
  within(kBpttRange, recipe.bptt, "--bptt");
  within(kLearningRateRange, recipe.learning_rate, "--lr");
  within(kShareRange, recipe.dropout, "--dropout");
  within(kShareRange, recipe.recurrent_dropout, "--recurrent-dropout");
  within(kShareRange, recipe.fallback, "--fallback");
  within(kShareRange, recipe.threshold, "--threshold");
  expect_among(preset_names(), recipe.preset, "--preset");
  expect_among(encoder_names(), recipe.cell, "--cell");
  expect_among(optimizer_names(), recipe.optimizer, "--optimizer");
  expect_among(method_names(), recipe.method, "--method");
  expect_among(date_order_names(), recipe.date_order, "--date-order");
}

Settings settings_of(const Recipe& recipe, const ReadOptions& reading, const Dataset& data) {
  Settings settings = Settings::preset(recipe.preset.value_or("default"), data.examples);
  if (recipe.cell) settings.architecture.cell = encoder_named(*recipe.cell);
  const auto set = [](auto& setting, const auto& given) { setting = given.value_or(setting); };
  set(settings.architecture.hidden, recipe.hidden);
  set(settings.architecture.layers, recipe.layers);
  set(settings.regularisation.dropout, recipe.dropout);
  set(settings.regularisation.recurrent_dropout, recipe.recurrent_dropout);
  set(settings.regularisation.bptt, recipe.bptt);
  set(settings.training.batch, recipe.batch);
  if (recipe.optimizer) settings.use_optimizer(*recipe.optimizer);
  set(settings.training.optimizer.learning_rate, recipe.learning_rate);
  set(settings.training.seed, recipe.seed);
  set(settings.fallback, recipe.fallback);
  set(settings.threshold, recipe.threshold);
  settings.epochs = recipe.epochs;
  settings.fine_tune = recipe.fine_tune;
  settings.architecture.multi_label = reading.multi_label || labels_of(data.examples).multi_label;
  return settings;
}

void warn_of_idle_options(const Recipe& recipe, const Architecture& architecture,
                          const ReadOptions& reading) {
  if (!reading.warn) return;
  if (recipe.threshold && !architecture.multi_label)
    reading.warn("with one intent a text, --threshold does nothing");
  if (recipe.fallback && (architecture.multi_label || !architecture.linear))
    reading.warn("--fallback is only for the default preset with one intent a text");
  if (!architecture.cell && (recipe.bptt || recipe.recurrent_dropout))
    reading.warn("an MLP has no recurrence, so --bptt and --recurrent-dropout do nothing");
}

void check_declared_types(const Dataset& data, const ModelListener& listener) {
  for (const auto& [slot, type] : data.hints.value_types) {
    int spans = 0, read = 0;
    for (const Example& example : data.examples) {
      for (const Span& span : example.spans) {
        if (span.label != slot) continue;
        ++spans;
        read += read_value(type, substring(example.text, span.start, span.end), kLongAgo).empty()
                    ? 0
                    : 1;
      }
    }
    if (2 * read < spans)
      listener.note(fmt::format("warning: only {} of the {} spans of {} can be read as a {}", read,
                                spans, slot, name_of(type)));
  }
}

}  // namespace

void Recipe::check(bool dev_is_for_training) const {
  check_ranges(*this);
  if (encoder.empty() && (fine_tune || method != "mlp"))
    throw Error("{} requires --encoder", fine_tune ? "--fine-tune" : "--method");
  if (method == "mlp") return;
  const auto refuse = [&](const auto& given, std::string_view option) {
    if (given) throw Error("{} does nothing with --method {}", option, method);
  };
  refuse(fine_tune, "--fine-tune");
  refuse(preset, "--preset");
  refuse(cell, "--cell");
  refuse(optimizer, "--optimizer");
  refuse(bptt, "--bptt");
  refuse(layers, "--layers");
  refuse(hidden, "--hidden");
  refuse(dropout, "--dropout");
  refuse(recurrent_dropout, "--recurrent-dropout");
  if (method == "qa") {
    refuse(fallback, "--fallback");
  } else {
    refuse(epochs, "--epochs");
    refuse(batch, "--batch");
    refuse(learning_rate, "--lr");
  }
  refuse(dev_is_for_training, "--dev");
}

std::vector<std::string> method_names() { return {"mlp", "retriever", "qa"}; }
std::vector<std::string> date_order_names() { return {"dmy", "mdy"}; }

ReadOptions reading_beside(ReadOptions reading, std::string split) {
  reading.split.clear();
  reading.usual_split = std::move(split);
  return reading;
}

void apply_value_options(const Recipe& recipe, Dataset& data) {
  const std::vector<std::string> slots = labels_of(data.examples).slot_types;
  for (const auto& [slot, type] : recipe.value_types) {
    if (!std::ranges::contains(slots, slot))
      throw Error("--slot-type names {}, and the data's slots are: {}", slot,
                  fmt::join(slots, ", "));
  }
  data.hints.value_types = recipe.value_types;
  if (recipe.date_order) data.hints.day_first = recipe.date_order == "dmy";
}

void align_if_asked(const ReadOptions& reading, std::vector<Example>& examples,
                    const ModelListener& listener, std::span<const Example> known) {
  if (!reading.frames || (!known.empty() && std::ranges::none_of(examples, has_frame))) return;
  const std::size_t count = examples.size();
  examples.append_range(known);
  ModelListener notes_alone;
  notes_alone.on_note = listener.on_note;
  align_frames(examples, notes_alone);
  examples.resize(count);
}

void prepare_lessons(const Recipe& recipe, const ReadOptions& reading, Lessons& lessons,
                     const ModelListener& listener) {
  apply_value_options(recipe, lessons.data);
  align_if_asked(reading, lessons.data.examples, listener);
  align_if_asked(reading, lessons.dev, listener, lessons.data.examples);
  check_declared_types(lessons.data, listener);
}

void add_taught(TextPredictor& teacher, std::span<const std::filesystem::path> unlabelled,
                const ReadOptions& reading, Dataset& data, const ModelListener& listener) {
  const std::vector<Example> taught = label_lines(teacher, unlabelled, data.examples, reading);
  listener.note(fmt::format("the teacher labelled {} new texts", taught.size()));
  data.examples.append_range(taught);
}

Maker::Maker(Recipe recipe, const ReadOptions& reading, const Dataset& data,
             const std::filesystem::path& source, const DownloadListener& on_download)
    : recipe_(std::move(recipe)), settings_(settings_of(recipe_, reading, data)) {
  if (!recipe_.encoder.empty()) settings_.encoder = find_encoder(recipe_.encoder, on_download);
  if (recipe_.method == "qa" && !source.empty()) questions_ = read_descriptions(source);
  warn_of_idle_options(recipe_, settings_.architecture, reading);
}

RunIdentity Maker::identity(const Dataset& data, std::span<const Example> dev) const {
  RunIdentity all = identity_of("train", recipe_);
  all.add("--method", recipe_.method);
  all.add("--preset", recipe_.preset.value_or("default"));
  all.add("--optimizer", recipe_.optimizer);
  all.add("--threshold", recipe_.threshold);
  all.add("--seed", settings_.training.seed);
  if (recipe_.method == "mlp") {  // so that a default may be spelt out
    all.add("--cell",
            settings_.architecture.cell ? shape_of(*settings_.architecture.cell).name : "mlp");
    all.add("--batch", settings_.training.batch);
    all.add("--hidden", settings_.architecture.hidden);
    all.add("--layers", settings_.architecture.layers);
    all.add("--lr", settings_.training.optimizer.learning_rate);
    all.add("--dropout", settings_.regularisation.dropout);
    all.add("--recurrent-dropout", settings_.regularisation.recurrent_dropout);
    all.add("--bptt", settings_.regularisation.bptt);
  }
  all.add("--fine-tune", recipe_.fine_tune);
  all.add("--multi-label", settings_.architecture.multi_label);
  all.add_examples("the data", data.examples);
  all.add_examples("the dev data", dev);
  all.add_hints("the data's lists and patterns", data.hints);
  all.add_text("the questions", fmt::format("{}{}", questions_.intents, questions_.slots));
  if (!settings_.encoder.empty()) {
    for (const std::string name :
         {"config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json",
          "modules.json", "sentence_bert_config.json", "1_Pooling/config.json"})
      all.add_file("the encoder's " + name, settings_.encoder / name);
  }
  return all;
}

TrainedModel Maker::make(const Device& device, Dataset data, const std::vector<Example>& dev,
                         const ModelListener& listener) const {
  const bool multi_label = settings_.architecture.multi_label;
  if (recipe_.method == "retriever") {
    return Retriever(device, data,
                     {settings_.encoder, settings_.fallback, settings_.threshold, multi_label});
  }
  if (recipe_.method == "qa") {
    const QaSettings own{
        settings_.encoder, questions_,    multi_label,           settings_.threshold,
        recipe_.epochs,    recipe_.batch, recipe_.learning_rate, settings_.training.seed};
    return QaModel(device, data, own, listener);
  }
  Settings settings = settings_;
  if (recipe_.optimizer && !recipe_.learning_rate) {  // the rate suits the batch of all the ranks
    settings.training.batch *= listener.processes();
    settings.use_optimizer(*recipe_.optimizer);
    settings.training.batch = settings_.training.batch;
  }
  return train_model(device, std::move(data.examples), dev, settings, listener, data.hints);
}

std::unique_ptr<TextPredictor> predictor_of(const TrainedModel& model) {
  return std::visit([](const auto& own) { return own.predictor(); }, model);
}

}  // namespace reel
