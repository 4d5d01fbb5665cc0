#pragma once

// A recurrent layer's weights under the names, and in the layout, of torch.nn.RNN, LSTM and GRU.

#include <reel/layers/recurrent.h>
#include <reel/tensor/safetensors.h>

namespace reel {

struct PyTorchOptions {
  /// Stands before each name, as "lstm." does in the state_dict of a model with such a member.
  std::string prefix;
  bool bias = true;  ///< false for a module that was made with bias=False
};

/// Copies, which `load_state_dict` takes. Without `bias`, throws unless the layer's biases are
/// zero.
TensorFile to_pytorch(const Recurrent& layer, const PyTorchOptions& options = {});

/// Gives the layer a state_dict's weights. Tensors without the prefix are passed over. Throws, and
/// leaves the layer as it was, if it is frozen or a tensor is missing, misshapen or left over.
void from_pytorch(const Recurrent& layer, const TensorFile& file,
                  const PyTorchOptions& options = {});

}  // namespace reel
