// A model is one safetensors file: its weights, and in the metadata all else. docs/models.md
// describes the format.

#include <reel/tensor/math.h>
#include <reel/tensor/safetensors.h>
#include <zlib.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "nlu/model_parts.h"

namespace reel {
namespace {

using nlohmann::json;

constexpr int kFormatVersion = 1;
constexpr const char* kKind = "intents-and-slots";

json describe(const Architecture& a) {
  return {{"splitting", a.splitting == Splitting::words ? "words" : "white_space"},
          {"subwords", a.subwords},
          {"known_values", a.known_values},
          {"cell", encoder_names()[static_cast<std::size_t>(a.encoder)]},
          {"embedding", a.embedding},
          {"hidden", a.hidden},
          {"layers", a.layers},
          {"crf", a.crf}};
}

Architecture architecture_from(const json& fields) {
  const Architecture a{
      .splitting = fields.at("splitting") == "words" ? Splitting::words : Splitting::white_space,
      .subwords = fields.at("subwords"),
      .known_values = fields.at("known_values"),
      .encoder = encoder_named(fields.at("cell").get<std::string>()),
      .embedding = fields.at("embedding"),
      .hidden = fields.at("hidden"),
      .layers = fields.at("layers"),
      .crf = fields.at("crf")};
  a.check();
  if (describe(a) != fields) throw Error("its architecture is not one that this reel knows");
  return a;
}

json field(const TensorFile& file, const std::string& name) {
  const auto found = file.metadata.find(name);
  if (found == file.metadata.end()) throw Error("its metadata has no {}", name);
  return json::parse(found->second);
}

/// CRC-32 of the other metadata's values and then of the weights as f32, each in order of name.
std::string checksum_of(const TensorFile& file) {
  uLong crc = 0;
  const auto add = [&](const auto& values) {
    if (values.empty()) return;  // zlib would start again
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(values.data()),
                  values.size() * sizeof values[0]);
  };
  for (const auto& [name, text] : file.metadata) {
    if (name != "checksum") add(text);
  }
  for (const auto& [name, tensor] : file.tensors) add(tensor.to_vector<float>());
  return json(crc).dump();
}

void check_version(const TensorFile& file) {
  if (!file.metadata.contains("reel_format")) throw Error("it is not a reel model");
  const int version = field(file, "reel_format");
  if (version != kFormatVersion) {
    throw Error("it has format version {}, and this reel reads version {}; upgrade reel", version,
                kFormatVersion);
  }
  if (field(file, "kind") != kKind)
    throw Error("it is a kind of model that this reel does not know");
}

/// Refuses metadata that describes a far larger network than the file holds, before it is built.
void check_size(const TensorFile& file, const Architecture& a, const Lexicon& lexicon) {
  Index stored = 0;
  for (const auto& [name, tensor] : file.tensors) stored += tensor.count();
  const Index labels = lexicon.intents.size() + lexicon.tags.size() - 1;
  const Index least = Index{a.embedding} * (lexicon.features.known().size() + a.hidden) +
                      Index{a.hidden} * (Index{a.layers - 1} * a.hidden + labels);
  if (least > stored) throw Error("it holds too few weights for its architecture");
}

std::shared_ptr<ModelParts> assemble(const TensorFile& file, const Device& device) {
  check_version(file);
  const Architecture a = architecture_from(field(file, "architecture"));
  using Names = std::vector<std::string>;
  Lexicon lexicon{
      a.splitting, Features(Vocabulary(field(file, "features").get<Names>()), a.subwords),
      Vocabulary(field(file, "intents").get<Names>()), TagSet(field(file, "tags").get<Names>()),
      KnownValues(field(file, "values").get<KnownValues::Lists>())};
  check_size(file, a, lexicon);
  auto parts =
      std::make_shared<ModelParts>(device, Settings{.architecture = a}, std::move(lexicon));

  const Parameters parameters = parts->network.parameters();
  for (const auto& [name, parameter] : parameters) {
    const auto stored = file.tensors.find(name);
    if (stored == file.tensors.end()) throw Error("it has no tensor {}", name);
    expect_shape(stored->second, parameter.value().shape(), name);
    parameter.value().assign(stored->second);
    if (!std::isfinite(sum(parameter.value()).item()))
      throw Error("{} holds a NaN or an infinity", name);
  }
  if (parameters.size() != file.tensors.size())
    throw Error("it has tensors that its architecture lacks");
  if (field(file, "checksum").dump() != checksum_of(file))
    throw Error("it is damaged: its checksum does not match");
  return parts;
}

}  // namespace

void Model::save(const std::filesystem::path& path) const {
  const Lexicon& lexicon = parts_->lexicon;
  TensorFile file{.metadata = {{"reel_format", json(kFormatVersion).dump()},
                               {"kind", json(kKind).dump()},
                               {"architecture", describe(parts_->architecture).dump()},
                               {"features", json(lexicon.features.known().entries()).dump()},
                               {"intents", json(lexicon.intents.entries()).dump()},
                               {"tags", json(lexicon.tags.names().entries()).dump()},
                               {"values", json(lexicon.values.lists()).dump()}}};
  Context context(parts_->context.device());
  for (const auto& [name, parameter] : parts_->network.parameters()) {
    file.tensors[name] = parameter.value().on(context);
  }
  file.metadata["checksum"] = checksum_of(file);
  save_safetensors(path, file);
}

Model Model::load(const std::filesystem::path& path, const Device& device) {
  Context context(device);
  const TensorFile file = load_safetensors(context, path);
  try {
    return Model(assemble(file, device));
  } catch (const Error& error) {
    throw Error("cannot load {}: {}", path.string(), error.what());
  } catch (const json::exception&) {
    throw Error("cannot load {}: its metadata is damaged", path.string());
  }
}

const Architecture& Model::architecture() const { return parts_->architecture; }
const std::vector<std::string>& Model::intents() const { return parts_->lexicon.intents.entries(); }
std::vector<std::string> Model::slot_types() const { return parts_->lexicon.tags.slot_types(); }

}  // namespace reel
