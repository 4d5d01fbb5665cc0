// The state_dicts are PyTorch's own, which record_pytorch.py wrote to pytorch.json.

#include <reel/layers/pytorch.h>

#include <nlohmann/json.hpp>

#include "support/checks.h"
#include "support/devices.h"
#include "support/paths.h"
#include "support/temp_dir.h"

namespace reel {
namespace {

using nlohmann::json;

constexpr RecurrentOptions kDeep = {.input = 3, .hidden = 2, .layers = 2, .bidirectional = true};

json recorded(const std::string& name) {
  return json::parse(std::ifstream(source_path("tests/layers/pytorch.json"))).at(name + "_state");
}

TensorFile state_dict(Context& context, const json& record, const std::string& prefix = "") {
  TensorFile file;
  for (const auto& [name, own] : record.at("weights").items()) {
    const Shape shape(own.at("shape").get<std::vector<Index>>());
    file.tensors[prefix + name] = tensor_of(context, shape, own.at("values"));
  }
  return file;
}

Values output_of(Context& context, const Recurrent& layer, const json& record) {
  Tape tape(context, Mode::predict);
  const Var x = tape.constant(tensor_of(context, {4, 1, 3}, record.at("x")));
  return slice(layer(Sequence::from_padded(x, Layout(context, {4}))).padded(), 0, 0, 4)
      .value()
      .to_vector();
}

void expect_both_ways(const std::string& name, Cell cell, const RecurrentOptions& sizes,
                      const PyTorchOptions& options = {}) {
  SCOPED_TRACE(name);
  const json record = recorded(name);
  on_every_device([&](Context& context) {
    const TensorFile theirs = state_dict(context, record, options.prefix);
    const Recurrent layer(context, cell, sizes);
    from_pytorch(layer, theirs, options);
    EXPECT_TRUE(
        near(output_of(context, layer, record), record.at("output"), tolerance_of(context)));

    const TempDir folder;
    save_safetensors(folder / "weights", to_pytorch(layer, options));
    const TensorFile ours = load_safetensors(context, folder / "weights");
    const Recurrent other(context, cell, sizes);
    from_pytorch(other, ours, options);
    EXPECT_EQ(output_of(context, other, record), output_of(context, layer, record));
  });
}

TEST(StateDict, MovesFromPyTorchAndBack) {
  expect_both_ways("rnn", Cell::rnn_tanh, {.input = 3, .hidden = 2, .layers = 2});
  expect_both_ways("lstm", Cell::lstm, {.input = 3, .hidden = 2, .bidirectional = true});
  expect_both_ways("gru", Cell::gru, kDeep, {.prefix = "encoder."});
  expect_both_ways("gru_without_bias", Cell::gru, {.input = 3, .hidden = 2}, {.bias = false});
}

TEST(StateDict, PassesOverOtherModules) {
  Context context(Device::reference());
  const json record = recorded("gru");
  TensorFile file = state_dict(context, record, "gru.");
  file.tensors["head.weight"] = Tensor::zeros(context, {2, 2});
  const Gru layer(context, kDeep);
  from_pytorch(layer, file, {.prefix = "gru."});
  EXPECT_TRUE(near(output_of(context, layer, record), record.at("output")));
}

TEST(StateDict, ARefusedOneChangesNothing) {
  Context context(Device::cpu());
  const json record = recorded("gru");
  const Gru layer(context, kDeep);
  const Values before = output_of(context, layer, record);
  const auto load_with = [&](const std::string& name, const Tensor& tensor) {
    TensorFile file = state_dict(context, record);
    file.tensors.erase(name);
    if (tensor.defined()) file.tensors[name] = tensor;
    from_pytorch(layer, file);
  };
  EXPECT_REFUSED(load_with("weight_hh_l1_reverse", Tensor::zeros(context, {2, 6})),
                 "weight_hh_l1_reverse is [2, 6] in the file, but the layer needs [6, 2]");
  EXPECT_REFUSED(load_with("weight_ih_l1", {}), "no floating-point tensor weight_ih_l1");
  EXPECT_REFUSED(load_with("bias_hh_l1", Tensor::zeros(context, {6}, DType::i32)), "bias_hh_l1");
  EXPECT_REFUSED(load_with("bias_ih_l0", {}), "bias=False");
  EXPECT_REFUSED(load_with("weight_hr_l0", Tensor::zeros(context, {1, 2})), "weight_hr_l0");
  EXPECT_REFUSED(from_pytorch(layer, state_dict(context, record), {.bias = false}), "no place");
  EXPECT_REFUSED(to_pytorch(layer, {.bias = false}), "bias_ih_l0 is not zero");
  EXPECT_EQ(output_of(context, layer, record), before);

  freeze(layer.parameters());
  EXPECT_REFUSED(from_pytorch(layer, state_dict(context, record)), "frozen");
}

}  // namespace
}  // namespace reel
