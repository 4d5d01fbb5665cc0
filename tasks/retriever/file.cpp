// What a retriever keeps in its file. docs/encoders.md describes it.

#include <nlohmann/json.hpp>

#include "retriever/parts.h"

namespace reel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Span, start, end, label, role, group)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Example, text, intents, spans, tagged, has_intent_set)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RetrieverSettings, fallback, threshold, multi_label)

using nlohmann::json;

Retriever::Retriever(const ModelFile& file) {
  file.read(ModelKind::retriever, [&](ModelFile::Reader& reader) {
    Memory memory{.encoder = EncoderParts::read(reader, file),
                  .settings = json::parse(reader.field("settings")),
                  .slot_values = SlotValues::from_json(reader.field("slot_values")),
                  .texts = reader.array<float>("texts"),
                  .words = reader.array<float>("words"),
                  .floor = json::parse(reader.field("floor"))};
    for (const std::string& example : reader.strings("examples"))
      memory.examples.push_back(json::parse(example));
    parts_ = std::make_shared<RetrieverParts>(std::move(memory));
  });
}

Retriever Retriever::load(const std::filesystem::path& path, const Device& device) {
  return Retriever(ModelFile(path, device));
}

void Retriever::save(const std::filesystem::path& path) const {
  const Memory& memory = parts_->memory;
  ModelWriter file(parts_->context.device(), ModelKind::retriever);
  memory.encoder->write(file);
  file.add_field("settings", json(memory.settings).dump());
  file.add_field("slot_values", memory.slot_values.to_json());
  file.add_field("floor", json(memory.floor).dump());
  std::vector<std::string> examples;
  examples.reserve(memory.examples.size());
  for (const Example& example : memory.examples) examples.push_back(json(example).dump());
  file.add_strings("examples", examples);
  file.add_array("texts", memory.texts);
  file.add_array("words", memory.words);
  file.save(path);
}

}  // namespace reel
