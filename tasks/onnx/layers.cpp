#include "onnx/layers.h"

#include <reel/layers/pytorch.h>

#include <cmath>
#include <numbers>

#include "int8_weights.h"

namespace reel::onnx {
namespace {

/// An ONNX operator for a cell.
struct CellOperator {
  const char* type;
  Ints blocks;  // which of PyTorch's each of its own is
  std::vector<Attribute> attributes;
};

CellOperator operator_of(const Recurrent& layer) {
  switch (layer.cell()) {
    case Cell::rnn_tanh: return {"RNN", {0}};
    case Cell::rnn_relu:
      return {"RNN", {0}, {{"activations", std::vector<std::string>(layer.directions(), "Relu")}}};
    case Cell::lstm: return {"LSTM", {0, 3, 1, 2}};
    case Cell::gru: return {"GRU", {1, 0, 2}, {{"linear_before_reset", 1}}};
  }
  throw Error("unknown recurrent cell");
}

/// PyTorch's tensors of these names one below the other, each with its blocks in the given order.
Tensor stacked(const TensorFile& file, const std::vector<std::string>& names, const Ints& blocks) {
  const Tensor& first = file.tensors.at(names.front());
  const Index hidden = first.size(0) / std::ssize(blocks);
  const Tensor all =
      Tensor::lasting(first.context(), first.shape().with(0, std::ssize(names) * first.size(0)));
  Index at = 0;
  for (const std::string& name : names) {
    for (const Index block : blocks) {
      all.slice(0, at, at + hidden)
          .assign(file.tensors.at(name).slice(0, block * hidden, (block + 1) * hidden));
      at += hidden;
    }
  }
  return all;
}

/// The names of one layer's tensors of these kinds, direction by direction.
std::vector<std::string> names_of(std::initializer_list<const char*> kinds, Index layer,
                                  Index directions) {
  std::vector<std::string> names;
  for (Index way = 0; way < directions; ++way) {
    for (const char* kind : kinds)
      names.push_back(fmt::format("{}_l{}{}", kind, layer, way == 0 ? "" : "_reverse"));
  }
  return names;
}

Wire transposed(const Wire& x, const Ints& axes) { return op("Transpose", {x}, {{"perm", axes}}); }

/// x is [batch, steps, 3 width], and `barred` [batch, 1, 1, steps] is added to the scores.
Wire attention(const Wire& x, const Wire& barred, Index heads, Index width) {
  const Index each = width / heads;
  const Wire by_head = transposed(op("Reshape", {x, Ints{0, 0, 3 * heads, each}}), {0, 2, 1, 3});
  const Wires qkv = x.graph->node("Split", {by_head}, {{"axis", 1}, {"num_outputs", 3}}, 3);
  const Wire scores = op("MatMul", {qkv[0], transposed(qkv[1], {0, 1, 3, 2})});
  const Wire shares = op("Softmax", {scores / std::sqrt(static_cast<double>(each)) + barred});
  return op("Reshape",
            {transposed(op("MatMul", {shares, qkv[2]}), {0, 2, 1, 3}), Ints{0, 0, width}});
}

Wire gelu(const Wire& x) { return x * (op("Erf", {x / std::numbers::sqrt2}) + 1.0) * 0.5; }

}  // namespace

LayerNodes::LayerNodes(Graph& graph, const Parameters& parameters) : graph_(graph) {
  for (const auto& [name, parameter] : parameters) {
    parameters_.emplace(name, parameter);
    int8_ = parameter.frozen().value_or(kernels::Frozen{}).int8;
  }
}

// A runtime folds the product into a constant as it loads the model.
Wire LayerNodes::matrix(const std::string& name, const Tensor& value, bool by_rows) {
  if (!int8_) return graph_.constant(name, value);
  const auto [levels, scales] = to_int8(value, by_rows);
  return cast(graph_.constant(name, levels.shape, levels.values), Scalar::f32) *
         graph_.constant(name + ".scales", scales);
}

Wire LayerNodes::weights(const std::string& name) {
  if (!held_.contains(name)) {
    const bool by_rows = parameters_.at(name).updates() == Parameter::Updates::by_rows;
    held_[name] = value(name).rank() == 2 ? matrix(name, value(name), by_rows)
                                          : graph_.constant(name, value(name));
  }
  return held_.at(name);
}

Wire LayerNodes::linear(const std::string& name, const Wire& x) {
  const Wire product = op("MatMul", {x, weights(name + ".weight")});
  return product + weights(name + ".bias");
}

Wire LayerNodes::mlp(const std::string& name, Wire x) {
  for (int i = 0; has(fmt::format("{}.{}.weight", name, i)); ++i)
    x = linear(fmt::format("{}.{}", name, i), i == 0 ? x : op("Relu", {x}));
  return x;
}

LayerNodes::Run LayerNodes::recurrent(const std::string& name, const Recurrent& layer, Wire x,
                                      const Wires& state) {
  const TensorFile file = to_pytorch(layer);
  const Index ways = layer.directions();
  const Shape sizes = layer.state_shape(1);
  CellOperator cell = operator_of(layer);
  cell.attributes.push_back({"hidden_size", sizes[2]});
  cell.attributes.push_back({"direction", ways == 2 ? "bidirectional" : "forward"});

  std::vector<Wires> finals(state.size());
  for (Index i = 0; i < sizes[0] / ways; ++i) {
    const auto own = [&](const char* part) { return fmt::format("{}.{}.{}", name, i, part); };
    const auto product = [&](const char* part, const char* kind) {
      const Tensor rows = stacked(file, names_of({kind}, i, ways), cell.blocks);
      return op("Reshape", {matrix(own(part), rows, true), Ints{ways, -1, rows.size(1)}});
    };
    const Tensor biases = stacked(file, names_of({"bias_ih", "bias_hh"}, i, ways), cell.blocks);
    std::vector<Operand> inputs = {
        x, product("u", "weight_ih"), product("w", "weight_hh"),
        graph_.constant(own("b"), biases.reshape({ways, biases.count() / ways}))};
    if (!state.empty()) inputs.emplace_back(Wire());  // the sequences' lengths
    for (const Wire& all : state)
      inputs.emplace_back(op("Slice", {all, Ints{i * ways}, Ints{(i + 1) * ways}}));
    const Wires outputs =
        graph_.node(cell.type, inputs, cell.attributes, 1 + static_cast<int>(state.size()));
    x = op("Reshape", {transposed(outputs[0], {0, 2, 1, 3}), Ints{0, 0, layer.output_width()}});
    for (std::size_t k = 0; k < finals.size(); ++k) finals[k].push_back(outputs[k + 1]);
  }
  Run run{x};
  for (const Wires& by_layer : finals) run.state.push_back(concat(by_layer, 0));
  return run;
}

Wires LayerNodes::transformer(const std::string& name, const TransformerOptions& options,
                              const Wire& ids) {
  const auto norm = [&](const std::string& own, const Wire& x) {
    return op("LayerNormalization", {x, weights(own + ".gain"), weights(own + ".bias")},
              {{"epsilon", options.epsilon}});
  };
  const Wire barred =
      op("Unsqueeze", {cast(op("Less", {ids, 0}), Scalar::f32) * -1e30, Ints{1, 2}});
  const Wire tokens = gather(weights(name + ".tokens.table"), ids);
  const Wire positions = range(size_of(ids, 1));
  Wire x = norm(name + ".norm", tokens + gather(weights(name + ".positions.table"), positions));
  Wires all;
  for (int i = 0; i < options.layers; ++i) {
    const auto own = [&](const char* part) { return fmt::format("{}.{}.{}", name, i, part); };
    const Wire heard =
        attention(linear(own("attention_in"), x), barred, options.heads, options.width);
    x = norm(own("attention_norm"), linear(own("attention_out"), heard) + x);
    x = norm(own("norm"), linear(own("narrow"), gelu(linear(own("widen"), x))) + x);
    all.push_back(x);
  }
  return all;
}

Wire bags(const Wire& table, const Wire& ids, Combine combine) {
  const Wire present = unsqueeze(cast(op("GreaterOrEqual", {ids, 0}), Scalar::f32), 2);
  Wire sums = reduce("ReduceSum", gather(table, ids) * present, 1);
  if (combine == Combine::sum) return sums;
  const Wire counts = op("Max", {reduce("ReduceSum", present, 1), 1.0});
  return sums / (combine == Combine::root ? op("Sqrt", {counts}) : counts);
}

Wire window(const Wire& x, Index radius) {
  const Wire padded = op("Pad", {x, Ints{radius, 0, radius, 0}});
  const Wire rows = range(size_of(x, 0));
  Wires views;
  for (Index shift = 0; shift <= 2 * radius; ++shift) views.push_back(gather(padded, rows + shift));
  return concat(views, 1);
}

Wire of_unit_length(const Wire& x) {
  return x / op("Sqrt", {op("ReduceSumSquare", {x, Ints{-1}}) + 1e-24});
}

}  // namespace reel::onnx
