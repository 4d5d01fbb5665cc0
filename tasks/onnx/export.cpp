#include "onnx/export.h"

#include <reel/layers/pytorch.h>
#include <reel/tasks/output_guard.h>

#include "lm/text_model_parts.h"
#include "nlu/model_parts.h"
#include "onnx/models.h"
#include "onnx/script.h"

namespace reel::onnx {
namespace {

namespace fs = std::filesystem;

constexpr const char* kModuleKey = "reel_export";  // in a safetensors file's metadata

void check_kind(const ModelFile& file, const fs::path& path) {
  const auto refusal = [&](const char* kind) {
    return Error(
        "cannot export {}: it is {}, and only intent and slot models and language models export",
        path.string(), kind);
  };
  switch (file.kind()) {
    case ModelKind::trigram_or_real: throw refusal("a trigram-or-real model");
    case ModelKind::retriever: throw refusal("a retriever");
    case ModelKind::questions: throw refusal("a question-answering model");
    case ModelKind::intents_and_slots:
    case ModelKind::language: break;
  }
}

/// A model is a safetensors file too, so only the metadata tells an earlier export.
void refuse_unless_weights(const fs::path& output) {
  if (!is_regular_file(output) || is_empty(output)) return;
  const auto is_export = [&] {
    try {
      return SafetensorsReader(output).metadata().contains(kModuleKey);
    } catch (const Error&) {
      return false;
    }
  };
  if (!is_export())
    throw Error("cannot write {}: it is no earlier export, and would be lost", output.string());
}

std::string module_for(const Recurrent& layer) {
  const Cell cell = layer.cell();
  const char* gated = cell == Cell::lstm ? "LSTM" : "GRU";
  const Shape state = layer.state_shape(1);
  return fmt::format("torch.nn.{}({}, {}, num_layers={}, bidirectional={}{})",
                     has_memory(cell) ? gated : "RNN",
                     layer.parameters().front().parameter.value().size(0), state[2],
                     state[0] / layer.directions(), layer.directions() == 2 ? "True" : "False",
                     cell == Cell::rnn_relu ? ", nonlinearity=\"relu\"" : "");
}

std::string write_weights(const Recurrent& layer, AtomicFile& out) {
  TensorFile weights = to_pytorch(layer);
  weights.metadata[kModuleKey] = module_for(layer);
  write_safetensors(out, weights);
  out.commit();
  return weights.metadata[kModuleKey];
}

}  // namespace

Exported export_onnx(const fs::path& model, const fs::path& output) {
  const ModelFile file(model, Device::cpu());
  check_kind(file, model);
  AtomicFile out(output);
  refuse_unless_like(output, "earlier export", 0, Graph::signature());
  Exported exported{.script = output.parent_path() / "reel_onnx.py", .is_int8 = file.is_int8()};
  Graph graph;
  if (file.kind() == ModelKind::language) {
    const TextModel loaded(file);
    add_graph(graph, loaded.parts());
    add_metadata(graph, loaded.parts());
  } else {
    const Model loaded(file);
    add_graph(graph, loaded.parts());
    add_metadata(graph, loaded.parts());
    const Lexicon& lexicon = loaded.parts().lexicon;
    exported.has_regexes = !lexicon.patterns.list().empty();
    exported.has_typed_slots =
        !lexicon.slot_values.types.empty() || !lexicon.slot_values.listed.values.empty();
  }
  out.write(graph.bytes());
  out.commit();
  exported.wrote_script = write_script(exported.script);
  return exported;
}

std::string export_pytorch(const fs::path& model, const fs::path& output) {
  const ModelFile file(model, Device::cpu());
  check_kind(file, model);
  AtomicFile out(output);
  refuse_unless_weights(output);
  if (file.kind() == ModelKind::language)
    return write_weights(TextModel(file).parts().network.recurrent(), out);
  const Model loaded(file);
  const std::optional<Recurrent>& layer = loaded.parts().network.encoder();
  if (!layer)
    throw Error("cannot export {} for PyTorch: it has no recurrent layer", model.string());
  return write_weights(*layer, out);
}

}  // namespace reel::onnx
