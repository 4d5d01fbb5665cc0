// An intent and slot model's network, for one text, as nlu/network.cpp has it.

#include <cmath>

#include "nlu/model_parts.h"
#include "onnx/decision.h"
#include "onnx/layers.h"

namespace reel::onnx {
namespace {

/// Bags [words, most] with a row and a column at least: recurrent operators need a step.
Wire never_empty(const Wire& ids) {
  const Wire lacking = op("Max", {op("Neg", {op("Shape", {ids})}) + 1, 0});
  return op("Pad", {ids, op("Pad", {lacking, Ints{2, 0}}), -1});
}

/// [width] for the text, and [words, width] if the model has slots.
struct PretrainedVectors {
  Wire text, words;
};

/// As EncoderParts::encode.
PretrainedVectors encode(Graph& graph, const ModelParts& model) {
  const EncoderParts& encoder = *model.pretrained;
  const Wire pieces = graph.input({"pieces",
                                   Scalar::i64,
                                   {"windows", "longest_window"},
                                   "each window's places in `pieces`, padded with -1"});
  const Wires blocks = LayerNodes(graph, encoder.parameters())
                           .transformer("pretrained", encoder.options.network, pieces);
  const Wire opening = gather(blocks.back(), 0);
  PretrainedVectors vectors{of_unit_length(
      encoder.options.pools_first ? gather(opening, 0) : reduce("ReduceMean", opening, 0))};
  if (!model.lexicon.has_slots()) return vectors;

  const Wire of_words =
      graph.input({"word_pieces",
                   Scalar::i64,
                   {"words", "most_pieces"},
                   "each word's places in the flattened windows, padded with -1"});
  const Wire inner = of_unit_length(blocks[(2 * blocks.size() + 2) / 3 - 1]);
  const Wire rows = op("Reshape", {inner, Ints{-1, encoder.width()}});
  vectors.words = bags(rows, never_empty(of_words), Combine::mean);
  return vectors;
}

/// [words, width] what the heads read.
Wire read_words(LayerNodes& layers, const ModelParts& model, const Wire& features,
                const Wire& pretrained) {
  const Wire ids = never_empty(features);
  Wire words = bags(layers.weights("embedding.table"), ids, Combine::root);
  if (model.pretrained) {
    const double scale = std::sqrt(static_cast<double>(model.pretrained->width()));
    words = words + layers.linear("projection", pretrained * scale);
  }
  const std::optional<Recurrent>& encoder = model.network.encoder();
  if (!encoder) return words;
  return squeeze(layers.recurrent("encoder", *encoder, unsqueeze(words, 1)).output, 1);
}

/// [width] what the intent's head reads of the words. An empty text gives zeros.
Wire sum_up(const ModelParts& model, const Wire& words, const Wire& has_words) {
  const bool pools = model.architecture.bidirectional || !model.network.encoder();
  const Wire summary = pools ? reduce("ReduceMax", words, 0) : gather(words, -1);
  return summary * cast(has_words, Scalar::f32);
}

}  // namespace

void add_graph(Graph& graph, const ModelParts& model) {
  const Lexicon& lexicon = model.lexicon;
  LayerNodes layers(graph, model.network.parameters());
  const Wire features = graph.input({"features",
                                     Scalar::i64,
                                     {"words", "most_features"},
                                     "each word's places in `features`, padded with -1"});
  const Wire has_words = op("Greater", {size_of(features, 0), 0});
  const PretrainedVectors vectors = model.pretrained ? encode(graph, model) : PretrainedVectors();
  const Wire words =
      layers.has("embedding.table") ? read_words(layers, model, features, vectors.words) : Wire();

  Wire makes_sense = has_words;
  if (lexicon.has_intents()) {
    Wire scores = layers.mlp(
        "intents", model.pretrained ? vectors.text * kTextScale : sum_up(model, words, has_words));
    if (model.architecture.sigmoid && lexicon.intents.size() == 2 && !lexicon.multi_label)
      scores = op("Pad", {scores, Ints{1, 0}});
    makes_sense = decide_intents(model, scores, vectors.text, has_words);
  }
  if (lexicon.has_slots()) {
    const Index seen = layers.value("slots.0.weight").size(0) / model.architecture.embedding;
    const Wire views = model.network.encoder() ? words : window(words, seen / 2);
    decide_spans(model, layers.mlp("slots", views), makes_sense);
  }
}

}  // namespace reel::onnx
