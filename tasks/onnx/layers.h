#pragma once

// reel's layers as ONNX nodes.

#include <reel/layers/recurrent.h>
#include <reel/layers/transformer.h>

#include "graph.h"

namespace reel::onnx {

/// Puts a network's parameters into a graph, by name. Those of an int8 model stay bytes.
class LayerNodes {
 public:
  LayerNodes(Graph& graph, const Parameters& parameters);

  bool has(const std::string& name) const { return parameters_.contains(name); }
  const Tensor& value(const std::string& name) const { return parameters_.at(name).value(); }
  Wire weights(const std::string& name);

  Wire linear(const std::string& name, const Wire& x);
  /// With ReLU between its layers.
  Wire mlp(const std::string& name, Wire x);

  struct Run {
    Wire output;  ///< [steps, batch, directions * hidden]
    Wires state;  ///< h and, for an LSTM, c: [layers * directions, batch, hidden]
  };
  /// x is [steps, batch, input]. Without a state, it starts from zeros and gives none.
  Run recurrent(const std::string& name, const Recurrent& layer, Wire x, const Wires& state = {});

  /// For ids [batch, steps], padded with -1: [batch, steps, width] after each block.
  Wires transformer(const std::string& name, const TransformerOptions& options, const Wire& ids);

 private:
  Wire matrix(const std::string& name, const Tensor& value, bool by_rows);

  Graph& graph_;
  std::map<std::string, Parameter> parameters_;
  std::map<std::string, Wire> held_;
  bool int8_ = false;
};

/// For ids [bags, most], padded with -1: [bags, width] each bag's rows of the table, combined.
Wire bags(const Wire& table, const Wire& ids, Combine combine);

/// As reel::window, for x [steps, width].
Wire window(const Wire& x, Index radius);

Wire of_unit_length(const Wire& x);

}  // namespace reel::onnx
