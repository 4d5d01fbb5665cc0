// A language model's network, as lm/language_model.cpp has it.

#include <algorithm>

#include "lm/text_model_parts.h"
#include "onnx/layers.h"
#include "onnx/models.h"

namespace reel::onnx {
namespace {

/// [steps, batch, tokens] as ClassSoftmax::log_probs, from x [steps, batch, width]. The scores are
/// laid out with a row of seats for each class, which its softmax then runs along.
Wire log_probs(LayerNodes& layers, const LanguageModel& network, const Wire& x) {
  Graph& graph = *x.graph;
  const std::vector<int>& class_of = network.class_of();
  const Index tokens = std::ssize(class_of);
  const Index classes = layers.value("forward.class_bias").count();
  std::vector<int> sizes(classes);
  std::vector<int> seats(tokens);
  for (Index token = 0; token < tokens; ++token) seats[token] = sizes[class_of[token]]++;
  const int largest = std::ranges::max(sizes);
  std::vector<int> members(classes * largest, kNone);
  for (Index token = 0; token < tokens; ++token) {
    seats[token] += class_of[token] * largest;
    members[seats[token]] = network.place_of()[token];
  }

  const Wire products = op("MatMul", {x, op("Transpose", {layers.weights("words.table")})});
  const Wire scores = op("Pad", {products + layers.weights("forward.word_bias"),
                                 Ints{0, 0, 0, 0, 0, 1}, -1e30});  // for the empty seats
  const Wire within =
      op("LogSoftmax", {gather(scores, graph.constant("members", {classes, largest}, members), 2)});
  const Wire class_products = op("MatMul", {x, layers.weights("forward.class_weights")});
  const Wire of_classes = op("LogSoftmax", {class_products + layers.weights("forward.class_bias")});
  const Wire by_seat = op("Reshape", {within + unsqueeze(of_classes, 3), Ints{0, 0, -1}});
  return gather(by_seat, graph.constant("seats", {tokens}, seats), 2);
}

}  // namespace

void add_graph(Graph& graph, const TextModelParts& model) {
  const LanguageModel& network = model.network;
  const LanguageModelOptions& options = network.options();
  const Index count = model.alphabet.tokens.size();
  LayerNodes layers(graph, network.parameters());
  const Wire tokens =
      graph.input({"tokens", Scalar::i64, {"steps", "batch"}, "places in `tokens`"});
  const auto vectors = [&](const std::string& table, const std::vector<int>& rows) {
    const Wire ids = gather(graph.constant(table + ".rows", {count}, rows), tokens);
    return gather(layers.weights(table), ids);
  };
  const auto state_port = [&](const std::string& name, const char* meaning) {
    return Port{name, Scalar::f32, {options.layers, "batch", options.hidden}, meaning};
  };

  std::vector<std::string> names = {"h"};
  if (options.cell == Cell::lstm) names.emplace_back("c");
  Wires state;
  for (const std::string& name : names)
    state.push_back(graph.input(state_port(name, "the state before; zeros at first")));
  const Wire words = vectors("words.table", network.place_of());
  const auto [output, next] =
      layers.recurrent("recurrent", network.recurrent(),
                       words + vectors("classes.table", network.class_of()), state);

  graph.output({"log_probs", Scalar::f32, {"steps", "batch", count}, "of each token coming next"},
               log_probs(layers, network, layers.linear("forward", output)));
  for (std::size_t i = 0; i < names.size(); ++i)
    graph.output(state_port("next_" + names[i], "the state after the last step"), next[i]);
}

}  // namespace reel::onnx
