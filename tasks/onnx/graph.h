#pragma once

// Builds an ONNX model, of operator set 18, and writes it as onnx.proto lays it out.

#include <reel/tensor/tensor.h>

#include <functional>
#include <map>
#include <string>
#include <variant>

namespace reel::onnx {

class Graph;

/// A tensor that a graph takes, holds or computes. Without a name, an input that is left out.
struct Wire {
  Graph* graph = nullptr;
  std::string name;
};

using Wires = std::vector<Wire>;
using Ints = std::vector<Index>;
/// A number or a list becomes a constant: a double of f32, and the others of i64.
using Operand = std::variant<Wire, double, Index, Ints>;

/// The numbers are TensorProto.DataType's.
enum class Scalar { f32 = 1, i8 = 3, i32 = 6, i64 = 7, boolean = 9 };

/// An input or an output.
struct Port {
  std::string name;
  Scalar type;
  std::vector<std::variant<Index, std::string>> shape;  ///< a size that varies has a name
  std::string meaning;
};

struct Attribute {
  struct Body {
    std::string message;  ///< a GraphProto
  };

  std::string name;
  std::variant<Index, double, std::string, Ints, std::vector<std::string>, Body> value;
};

class Graph {
 public:
  Graph() = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  Wire input(const Port& port);
  void output(const Port& port, const Wire& value);
  /// An entry of the model's metadata.
  void describe(const std::string& key, std::string json) { metadata_[key] = std::move(json); }

  // These throw once the model is too large for a file.

  Wire constant(const std::string& name, const Shape& shape, std::span<const float> values);
  Wire constant(const std::string& name, const Shape& shape, std::span<const std::int8_t> values);
  Wire constant(const std::string& name, const Shape& shape, std::span<const int> values);
  Wire constant(const std::string& name, const Tensor& tensor);

  Wires node(const char* type, const std::vector<Operand>& inputs,
             const std::vector<Attribute>& attributes, int outputs);

  /// Runs `step` on a state and each row of `rows` in turn. It gives the next state and one row of
  /// the result, which is in the order of `rows` either way.
  using Step = std::function<std::array<Wire, 2>(const Wire& state, const Wire& row)>;
  Wire scan(const Wire& initial, const Wire& rows, bool backwards, const Step& step);

  /// The whole file.
  std::string bytes() const;
  /// What every such file starts with.
  static std::string signature();

 private:
  std::string unique(const std::string& name);
  Wire hold(const std::string& name, Scalar type, const Shape& shape,
            std::span<const std::byte> values);
  std::string name_of(const Operand& operand);

  // Fields of a GraphProto. While a Scan's body is made, the nodes are its own.
  std::string nodes_, ports_, constants_;
  std::map<std::string, std::string> metadata_;
  std::map<std::string, int> uses_;  // of each name
};

/// A node with one output. Its first input is a Wire.
Wire op(const char* type, const std::vector<Operand>& inputs,
        const std::vector<Attribute>& attributes = {});

inline Wire operator+(const Wire& a, const Operand& b) { return op("Add", {a, b}); }
inline Wire operator-(const Wire& a, const Operand& b) { return op("Sub", {a, b}); }
inline Wire operator*(const Wire& a, const Operand& b) { return op("Mul", {a, b}); }
inline Wire operator/(const Wire& a, const Operand& b) { return op("Div", {a, b}); }

inline Wire cast(const Wire& x, Scalar to) {
  return op("Cast", {x}, {{"to", static_cast<Index>(to)}});
}
inline Wire unsqueeze(const Wire& x, Index axis) { return op("Unsqueeze", {x, Ints{axis}}); }
inline Wire squeeze(const Wire& x, Index axis) { return op("Squeeze", {x, Ints{axis}}); }
/// An index of -1 takes the last.
inline Wire gather(const Wire& x, const Operand& indices, Index axis = 0) {
  return op("Gather", {x, indices}, {{"axis", axis}});
}
inline Wire concat(const Wires& parts, Index axis) {
  return op("Concat", {parts.begin(), parts.end()}, {{"axis", axis}});
}
/// `type` is such as "ReduceMax". The axis is dropped.
inline Wire reduce(const char* type, const Wire& x, Index axis) {
  return op(type, {x, Ints{axis}}, {{"keepdims", 0}});
}
/// The first place of a vector's greatest element.
inline Wire arg_max(const Wire& x) { return op("ArgMax", {x}, {{"keepdims", 0}}); }
inline Wire size_of(const Wire& x, Index axis) { return gather(op("Shape", {x}), axis); }
/// 0, 1 and so on, up to `count`, which is an i64 scalar.
inline Wire range(const Wire& count) {
  return count.graph->node("Range", {0, count, 1}, {}, 1).front();
}

}  // namespace reel::onnx
