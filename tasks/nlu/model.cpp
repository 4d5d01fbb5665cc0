// What an intent and slot model keeps in its file. docs/models.md describes it.

#include <algorithm>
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
          {"embedding", a.embedding},
          {"hidden", a.hidden},
          {"layers", a.layers},
          {"sigmoid", a.sigmoid},
          {"crf", a.crf}};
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
      .embedding = fields.at("embedding"),
      .hidden = fields.at("hidden"),
      .layers = fields.at("layers"),
      .sigmoid = fields.at("sigmoid"),
      .crf = fields.at("crf")};
  a.check();
  if (describe(a) != fields) throw Error("its architecture is not one that this reel knows");
  return a;
}

/// Refuses metadata that describes a far larger network than the file holds, before it is built.
void check_size(const ModelFile& file, const Architecture& a, const Lexicon& lexicon) {
  const Index labels = lexicon.intents.size() + lexicon.tags.size() - 2;
  file.expect_weights(Index{a.embedding} * (lexicon.features.known().size() + a.hidden) +
                      Index{a.hidden} * (Index{a.layers - 1} * a.hidden + labels));
}

}  // namespace

Model::Model(const ModelFile& file) {
  file.read(ModelKind::intents_and_slots, [&](ModelFile::Reader& reader) {
    const auto field = [&](const char* name) { return json::parse(reader.field(name)); };
    const Architecture a = architecture_from(field("architecture"));
    using Names = std::vector<std::string>;
    Lexicon lexicon{a.splitting, Features(Vocabulary(field("features").get<Names>()), a.spelling),
                    Vocabulary(field("intents").get<Names>()), TagSet(field("tags").get<Names>()),
                    KnownValues(field("values").get<KnownValues::Lists>())};
    check_size(file, a, lexicon);
    parts_ = std::make_shared<ModelParts>(file.device(), Settings{.architecture = a},
                                          std::move(lexicon));
    reader.fill(parts_->network.parameters());
  });
}

Model Model::load(const std::filesystem::path& path, const Device& device) {
  return Model(ModelFile(path, device));
}

void Model::save(const std::filesystem::path& path) const {
  const Lexicon& lexicon = parts_->lexicon;
  ModelWriter file(parts_->context.device(), ModelKind::intents_and_slots);
  file.add_field("architecture", describe(parts_->architecture).dump());
  file.add_field("features", json(lexicon.features.known().entries()).dump());
  file.add_field("intents", json(lexicon.intents.entries()).dump());
  file.add_field("tags", json(lexicon.tags.names().entries()).dump());
  file.add_field("values", json(lexicon.values.lists()).dump());
  file.add(parts_->network.parameters());
  file.save(path);
}

const Architecture& Model::architecture() const { return parts_->architecture; }
const std::vector<std::string>& Model::intents() const { return parts_->lexicon.intents.entries(); }
std::vector<std::string> Model::slot_types() const { return parts_->lexicon.tags.slot_types(); }

}  // namespace reel
