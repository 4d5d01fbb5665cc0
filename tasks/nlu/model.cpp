// What an intent and slot model keeps in its file. docs/models.md describes it.

#include <algorithm>
#include <future>
#include <limits>
#include <nlohmann/json.hpp>

#include "model_file.h"
#include "nlu/model_parts.h"

namespace reel {
namespace {

using nlohmann::json;

constexpr std::array<std::string_view, 3> kSpellings = {"exact", "folded", "subwords"};

json describe(const Architecture& a) {
  return {{"splitting", a.splitting == Splitting::words ? "words" : "white_space"},
          {"spelling", kSpellings[static_cast<std::size_t>(a.spelling)]},
          {"known_values", a.known_values},
          {"cell", a.cell ? shape_of(*a.cell).name : "mlp"},
          {"bidirectional", a.bidirectional},
          {"linear", a.linear},
          {"multi_label", a.multi_label},
          {"embedding", a.embedding},
          {"hidden", a.hidden},
          {"layers", a.layers},
          {"sigmoid", a.sigmoid},
          {"crf", a.crf},
          {"pretrained", a.pretrained}};
}

Architecture architecture_from(const json& fields) {
  const auto* spelling = std::ranges::find(kSpellings, fields.at("spelling").get<std::string>());
  const Architecture a{
      .splitting = fields.at("splitting") == "words" ? Splitting::words : Splitting::white_space,
      .spelling = spelling == kSpellings.end()
                      ? Spelling()
                      : static_cast<Spelling>(spelling - kSpellings.begin()),
      .known_values = fields.at("known_values"),
      .cell = encoder_named(fields.at("cell").get<std::string>()),
      .bidirectional = fields.at("bidirectional"),
      .linear = fields.at("linear"),
      .multi_label = fields.at("multi_label"),
      .embedding = fields.at("embedding"),
      .hidden = fields.at("hidden"),
      .layers = fields.at("layers"),
      .sigmoid = fields.at("sigmoid"),
      .crf = fields.at("crf"),
      .pretrained = fields.at("pretrained")};
  a.check();
  if (describe(a) != fields) throw Error("its architecture is not one that this reel knows");
  return a;
}

json describe(const Decision& d) {
  return {{"linear", d.blend.linear},    {"network", d.blend.network},
          {"shift", d.blend.shift},      {"floor", d.floor},
          {"threshold", d.threshold},    {"slot_scale", d.slots.scale},
          {"slot_shift", d.slots.shift}, {"least_span", d.least_span}};
}

Decision decision_from(const json& fields) {
  for (const double value : fields) {
    if (std::abs(value) > -kNoFloor) throw Error("its decision is damaged");
  }
  return {.blend = {fields.at("linear"), fields.at("network"), fields.at("shift")},
          .floor = fields.at("floor"),
          .threshold = fields.at("threshold"),
          .slots = {fields.at("slot_scale"), fields.at("slot_shift")},
          .least_span = fields.at("least_span")};
}

LinearIntents read_linear(ModelFile::Reader& reader, const Lexicon& lexicon) {
  LinearIntents linear{lexicon.multi_label,
                       {reader.array<int>("linear.terms"), reader.array<float>("linear.rarities")},
                       reader.array<float>("linear.biases"),
                       reader.array<int>("linear.starts"),
                       reader.array<int>("linear.intents"),
                       reader.array<float>("linear.weights")};
  linear.check(lexicon.intents.size());
  return linear;
}

void write_linear(ModelWriter& file, const LinearIntents& linear) {
  file.add_array("linear.terms", linear.terms.hashes());
  file.add_array("linear.rarities", linear.terms.rarities());
  file.add_array("linear.biases", linear.biases);
  file.add_array("linear.starts", linear.starts);
  file.add_array("linear.intents", linear.intents);
  file.add_array("linear.weights", linear.weights);
}

KnownValues::Lists read_values(ModelFile::Reader& reader) {
  const auto types = json::parse(reader.field("value_types")).get<std::vector<std::string>>();
  KnownValues::Lists lists;
  for (std::size_t i = 0; i < types.size(); ++i) {
    lists[types[i]] = reader.strings(fmt::format("values.{}", i));
  }
  return lists;
}

void write_values(ModelWriter& file, const KnownValues& known) {
  json types = json::array();
  for (const auto& [type, values] : known.lists()) {
    file.add_strings(fmt::format("values.{}", types.size()), values);
    types.push_back(type);
  }
  file.add_field("value_types", types.dump());
}

json describe(const Evaluation& evaluation) {
  json fields = {{"loss", std::isfinite(evaluation.loss) ? evaluation.loss : 0}};
  for (const auto& [name, value] : evaluation.scores) fields[name] = value;
  return fields;
}

Evaluation evaluation_from(const json& fields) {
  for (const double value : fields) {
    if (std::abs(value) > std::numeric_limits<float>::max()) throw Error("its history is damaged");
  }
  Evaluation evaluation{.loss = fields.at("loss")};
  for (const auto& [name, value] : fields.items()) {
    if (name != "loss") evaluation.scores.push_back({name, value});
  }
  return evaluation;
}

json describe(const std::vector<EpochReport>& history) {
  json epochs = json::array();
  for (const EpochReport& report : history) {
    json& epoch =
        epochs.emplace_back(json{{"epoch", report.epoch}, {"train", describe(report.train)}});
    if (report.dev) epoch["dev"] = describe(*report.dev);
  }
  return epochs;
}

EpochReport epoch_from(const json& fields) {
  EpochReport report{.epoch = fields.at("epoch"), .train = evaluation_from(fields.at("train"))};
  if (fields.contains("dev")) report.dev = evaluation_from(fields.at("dev"));
  return report;
}

void check_labels(const Architecture& a, const Lexicon& lexicon) {
  if (!lexicon.has_intents() && (a.linear || !lexicon.has_slots()))
    throw Error("its labels do not fit its architecture");
}

/// Refuses metadata that describes a far larger network than the file holds, before it is built.
void check_size(const ModelFile& file, const Architecture& a, const Lexicon& lexicon) {
  const Index labels = lexicon.intents.size() + lexicon.tags.size() - 2;
  if (a.pretrained != 0 && !lexicon.has_slots()) {
    return file.expect_weights(Index{a.hidden} *
                               (a.pretrained + Index{a.layers - 1} * a.hidden + labels));
  }
  file.expect_weights(Index{a.embedding} * (lexicon.features.known().size() + a.hidden) +
                      Index{a.hidden} * (Index{a.layers - 1} * a.hidden + labels));
}

}  // namespace

Model::Model(const ModelFile& file) {
  file.read(ModelKind::intents_and_slots, [&](ModelFile::Reader& reader) {
    const auto field = [&](const char* name) { return json::parse(reader.field(name)); };
    const Architecture a = architecture_from(field("architecture"));
    // Indexing these takes about as long as reading the weights does.
    const auto policy =
        file.device().driver().threads > 1 ? std::launch::async : std::launch::deferred;
    auto values = std::async(policy, [lists = read_values(reader)] { return KnownValues(lists); });
    using Names = std::vector<std::string>;
    Lexicon lexicon{a.splitting, Features(Vocabulary(reader.strings("features")), a.spelling),
                    Vocabulary(field("intents").get<Names>()), a.multi_label,
                    TagSet(field("tags").get<Names>())};
    for (const auto& [name, regex] : field("patterns").get<Patterns::List>())
      lexicon.patterns.add(name, regex);
    lexicon.slot_values = SlotValues::from_json(reader.field("slot_values"));
    const auto pretrained = a.pretrained != 0 ? EncoderParts::read(reader, file) : nullptr;
    if (pretrained && pretrained->width() != a.pretrained)
      throw Error("its encoder does not fit its network");
    check_labels(a, lexicon);
    check_size(file, a, lexicon);
    const auto parts =
        std::make_shared<ModelParts>(file.device(), Settings{.architecture = a}, std::move(lexicon),
                                     /*loading=*/true, pretrained);
    reader.fill(parts->network.parameters());
    parts->decision = decision_from(field("decision"));
    if (a.linear) parts->decision.linear = read_linear(reader, parts->lexicon);
    if (pretrained) parts->decision.centres.sums = reader.vectors("centres");
    const Index centred = std::ssize(parts->decision.centres.sums);
    if (centred != 0 && centred != Index{a.pretrained} * parts->lexicon.intents.size())
      throw Error("its centres are damaged");
    for (const json& epoch : field("history")) parts->history.push_back(epoch_from(epoch));
    parts->lexicon.values = values.get();
    parts_ = parts;
  });
}

Model Model::load(const std::filesystem::path& path, const Device& device) {
  return Model(ModelFile(path, device));
}

void Model::save(const std::filesystem::path& path) const {
  const Lexicon& lexicon = parts_->lexicon;
  ModelWriter file(parts_->context.device(), ModelKind::intents_and_slots);
  file.add_field("architecture", describe(parts_->architecture).dump());
  file.add_strings("features", lexicon.features.known().entries());
  file.add_field("intents", json(lexicon.intents.entries()).dump());
  file.add_field("tags", json(lexicon.tags.names().entries()).dump());
  write_values(file, lexicon.values);
  file.add_field("patterns", json(lexicon.patterns.list()).dump());
  file.add_field("slot_values", lexicon.slot_values.to_json());
  file.add_field("decision", describe(parts_->decision).dump());
  file.add_field("history", describe(parts_->history).dump());
  if (parts_->decision.linear) write_linear(file, *parts_->decision.linear);
  if (parts_->pretrained) {
    parts_->pretrained->write(file);
    file.add_array("centres", parts_->decision.centres.sums);
  }
  file.add(parts_->network.parameters());
  file.save(path);
}

const Architecture& Model::architecture() const { return parts_->architecture; }
const std::vector<std::string>& Model::intents() const { return parts_->lexicon.intents.entries(); }
const std::vector<EpochReport>& Model::history() const { return parts_->history; }
std::vector<std::string> Model::slot_types() const { return parts_->lexicon.tags.slot_types(); }

}  // namespace reel
