// What a retriever keeps in its file. docs/encoders.md describes it.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "data/contents.h"
#include "retriever/parts.h"

namespace reel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Span, start, end, label, role, group)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Example, text, intents, spans, tagged, has_intent_set)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RetrieverSettings, fallback, threshold, multi_label)

namespace {

using nlohmann::json;

/// The search needs them sorted, and the labels of a span's words come from its offsets.
void check_examples(std::span<const Example> examples) {
  const auto is_sound = [](const Example& example) {
    return std::ranges::all_of(example.spans, [length = length_of(example.text)](const Span& span) {
      return span.start >= 0 && span.start <= span.end && span.end <= length;
    });
  };
  if (examples.empty() || !std::ranges::is_sorted(examples, {}, &Example::text) ||
      !std::ranges::all_of(examples, is_sound)) {
    throw Error("its examples are damaged");
  }
}

}  // namespace

Retriever::Retriever(const ModelFile& file) {
  file.read(ModelKind::retriever, [&](ModelFile::Reader& reader) {
    Memory memory{.encoder = EncoderParts::read(reader, file),
                  .settings = json::parse(reader.field("settings")),
                  .slot_values = SlotValues::from_json(reader.field("slot_values")),
                  .texts = reader.vectors("texts"),
                  .words = reader.vectors("words"),
                  .floor = json::parse(reader.field("floor"))};
    for (const std::string& example : reader.strings("examples"))
      memory.examples.push_back(json::parse(example));
    check_examples(memory.examples);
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
