#pragma once

// Each kind of model's graph and metadata. docs/export.md describes them, and reel_onnx.py reads
// them.

#include "graph.h"

namespace reel {
struct ModelParts;
struct TextModelParts;
}  // namespace reel

namespace reel::onnx {

void add_graph(Graph& graph, const ModelParts& model);
void add_graph(Graph& graph, const TextModelParts& model);

void add_metadata(Graph& graph, const ModelParts& model);
void add_metadata(Graph& graph, const TextModelParts& model);

}  // namespace reel::onnx
