#pragma once

#include <reel/tensor/tensor.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace reel {

/// An I8 tensor. No kernel reads those as they are, so it stays on the host.
struct ByteTensor {
  Shape shape;
  std::vector<std::int8_t> values;
};

/// The contents of a safetensors file.
struct TensorFile {
  std::map<std::string, std::string> metadata;
  std::map<std::string, Tensor> tensors;
  std::map<std::string, ByteTensor> bytes;
};

/// An existing file is replaced only once the new one is whole.
void save_safetensors(const std::filesystem::path& path, const TensorFile& file);

/// Reads F32, F64, I32 and I8 tensors; the first two become the device's own type. Every size is
/// checked against the file before memory is taken for it.
TensorFile load_safetensors(Context& context, const std::filesystem::path& path);

}  // namespace reel
