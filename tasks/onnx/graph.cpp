#include "onnx/graph.h"

#include <bit>
#include <protozero/pbf_writer.hpp>
#include <utility>

namespace reel::onnx {
namespace {

using protozero::pbf_writer;

static_assert(std::endian::native == std::endian::little, "as a tensor's raw_data must be");

constexpr int kIrVersion = 8, kOperatorSet = 18;

// The fields of onnx.proto's messages.
constexpr int kModelIrVersion = 1, kModelProducer = 2, kModelGraph = 7, kModelOperatorSet = 8,
              kModelMetadata = 14;
constexpr int kOperatorSetVersion = 2, kEntryKey = 1, kEntryValue = 2;
constexpr int kGraphNode = 1, kGraphName = 2, kGraphInitializer = 5, kGraphInput = 11,
              kGraphOutput = 12;
constexpr int kNodeInput = 1, kNodeOutput = 2, kNodeType = 4, kNodeAttribute = 5;
constexpr int kTensorDims = 1, kTensorType = 2, kTensorName = 8, kTensorRawData = 9;
constexpr int kValueName = 1, kValueType = 2, kValueDoc = 3;
constexpr int kTypeTensor = 1, kTypeElement = 1, kTypeShape = 2;
constexpr int kShapeDim = 1, kDimValue = 1, kDimParam = 2;
constexpr int kAttributeName = 1, kAttributeType = 20;

/// Where an attribute has its value, and its AttributeType.
struct AttributeKind {
  int field, type;
};
constexpr AttributeKind kFloat{2, 1}, kInt{3, 2}, kString{4, 3}, kBody{6, 5}, kInts{8, 7},
    kStrings{9, 8};

void check_size(std::size_t bytes) {
  if (bytes >= std::size_t{1} << 31)
    throw Error("the model is too large for ONNX, whose files hold up to 2 GB");
}

void write(pbf_writer out, const Attribute& attribute) {
  out.add_string(kAttributeName, attribute.name);
  const auto field_of = [&](AttributeKind kind) {
    out.add_enum(kAttributeType, kind.type);
    return kind.field;
  };
  const auto& value = attribute.value;
  if (const auto* whole = std::get_if<Index>(&value)) {
    out.add_int64(field_of(kInt), *whole);
  } else if (const auto* real = std::get_if<double>(&value)) {
    out.add_float(field_of(kFloat), static_cast<float>(*real));
  } else if (const auto* text = std::get_if<std::string>(&value)) {
    out.add_string(field_of(kString), *text);
  } else if (const auto* body = std::get_if<Attribute::Body>(&value)) {
    out.add_message(field_of(kBody), body->message);
  } else if (const auto* list = std::get_if<Ints>(&value)) {
    out.add_packed_int64(field_of(kInts), list->begin(), list->end());
  } else {
    const int field = field_of(kStrings);
    for (const auto& each : std::get<std::vector<std::string>>(value)) out.add_string(field, each);
  }
}

void write(pbf_writer out, const Port& port) {
  std::string shape;  // apart, as protozero would drop a scalar's empty message
  for (const auto& size : port.shape) {
    pbf_writer dims(shape);
    pbf_writer dim(dims, kShapeDim);
    if (const auto* fixed = std::get_if<Index>(&size)) {
      dim.add_int64(kDimValue, *fixed);
    } else {
      dim.add_string(kDimParam, std::get<std::string>(size));
    }
  }
  out.add_string(kValueName, port.name);
  out.add_string(kValueDoc, port.meaning);
  pbf_writer type(out, kValueType);
  pbf_writer tensor(type, kTypeTensor);
  tensor.add_int32(kTypeElement, std::to_underlying(port.type));
  tensor.add_message(kTypeShape, shape);
}

}  // namespace

std::string Graph::unique(const std::string& name) {
  const int before = uses_[name]++;
  return before == 0 ? name : fmt::format("{}_{}", name, before);
}

Wire Graph::input(const Port& port) {
  pbf_writer graph(ports_);
  write({graph, kGraphInput}, port);
  return {this, port.name};
}

void Graph::output(const Port& port, const Wire& value) {
  pbf_writer graph(ports_);
  write({graph, kGraphOutput}, port);
  pbf_writer nodes(nodes_);
  pbf_writer naming(nodes, kGraphNode);
  naming.add_string(kNodeInput, value.name);
  naming.add_string(kNodeOutput, port.name);
  naming.add_string(kNodeType, "Identity");
}

Wire Graph::hold(const std::string& name, Scalar type, const Shape& shape,
                 std::span<const std::byte> values) {
  check_size(constants_.size() + values.size());
  Wire wire{this, unique(name)};
  pbf_writer graph(constants_);
  pbf_writer tensor(graph, kGraphInitializer);
  for (const Index size : shape.sizes()) tensor.add_int64(kTensorDims, size);
  tensor.add_int32(kTensorType, std::to_underlying(type));
  tensor.add_string(kTensorName, wire.name);
  tensor.add_bytes(kTensorRawData, reinterpret_cast<const char*>(values.data()), values.size());
  return wire;
}

Wire Graph::constant(const std::string& name, const Shape& shape, std::span<const float> values) {
  return hold(name, Scalar::f32, shape, std::as_bytes(values));
}

Wire Graph::constant(const std::string& name, const Shape& shape,
                     std::span<const std::int8_t> values) {
  return hold(name, Scalar::i8, shape, std::as_bytes(values));
}

// Stored in half the room of the i64 that it becomes.
Wire Graph::constant(const std::string& name, const Shape& shape, std::span<const int> values) {
  return cast(hold(name, Scalar::i32, shape, std::as_bytes(values)), Scalar::i64);
}

Wire Graph::constant(const std::string& name, const Tensor& tensor) {
  return constant(name, tensor.shape(), tensor.to_vector<float>());
}

std::string Graph::name_of(const Operand& operand) {
  if (const auto* real = std::get_if<double>(&operand))
    return constant("number", {}, std::array{static_cast<float>(*real)}).name;
  if (const auto* whole = std::get_if<Index>(&operand))
    return hold("number", Scalar::i64, {}, std::as_bytes(std::span(whole, 1))).name;
  if (const auto* list = std::get_if<Ints>(&operand))
    return hold("list", Scalar::i64, {std::ssize(*list)}, std::as_bytes(std::span(*list))).name;
  return std::get<Wire>(operand).name;
}

Wires Graph::node(const char* type, const std::vector<Operand>& inputs,
                  const std::vector<Attribute>& attributes, int outputs) {
  std::string message;
  pbf_writer out(message);
  for (const Operand& input : inputs) out.add_string(kNodeInput, name_of(input));
  Wires results(outputs);
  for (Wire& result : results) {
    result = {this, unique(type)};
    out.add_string(kNodeOutput, result.name);
  }
  out.add_string(kNodeType, type);
  for (const Attribute& attribute : attributes) write({out, kNodeAttribute}, attribute);
  pbf_writer(nodes_).add_message(kGraphNode, message);
  return results;
}

Wire Graph::scan(const Wire& initial, const Wire& rows, bool backwards, const Step& step) {
  const std::array<Wire, 2> inputs = {{{this, unique("state")}, {this, unique("row")}}};
  std::string body = std::exchange(nodes_, {});
  std::array<Wire, 2> outputs = step(inputs[0], inputs[1]);
  for (Wire& output : outputs) output = op("Identity", {output});  // it may be an input
  std::swap(body, nodes_);

  pbf_writer out(body);
  out.add_string(kGraphName, unique("step"));
  for (const Wire& own : inputs) pbf_writer(out, kGraphInput).add_string(kValueName, own.name);
  for (const Wire& own : outputs) pbf_writer(out, kGraphOutput).add_string(kValueName, own.name);
  const Ints direction = {backwards ? 1 : 0};
  return node("Scan", {initial, rows},
              {{"body", Attribute::Body{body}},
               {"num_scan_inputs", 1},
               {"scan_input_directions", direction},
               {"scan_output_directions", direction}},
              2)
      .back();
}

std::string Graph::signature() {
  std::string start;
  pbf_writer(start).add_string(kModelProducer, "reel");
  return start;
}

std::string Graph::bytes() const {
  std::string file = signature();
  pbf_writer model(file);
  model.add_int64(kModelIrVersion, kIrVersion);
  pbf_writer(model, kModelOperatorSet).add_int64(kOperatorSetVersion, kOperatorSet);
  for (const auto& [key, value] : metadata_) {
    pbf_writer entry(model, kModelMetadata);
    entry.add_string(kEntryKey, key);
    entry.add_string(kEntryValue, value);
  }
  std::string name;
  pbf_writer(name).add_string(kGraphName, "reel");
  model.add_bytes_vectored(kModelGraph, name, nodes_, constants_, ports_);
  check_size(file.size());
  return file;
}

Wire op(const char* type, const std::vector<Operand>& inputs,
        const std::vector<Attribute>& attributes) {
  return std::get<Wire>(inputs.front()).graph->node(type, inputs, attributes, 1).front();
}

}  // namespace reel::onnx
