#pragma once

// `reel export`. Each of these replaces a file only if an earlier export wrote it.

#include <filesystem>
#include <string>

namespace reel::onnx {

struct Exported {
  std::filesystem::path script;
  bool wrote_script = false;  ///< or else a file of the user's has its name
  bool has_regexes = false;   ///< for which the script needs RE2
  bool has_typed_slots = false;
  bool is_int8 = false;
};

/// The whole model as ONNX and, in the same folder, the script that calls it.
Exported export_onnx(const std::filesystem::path& model, const std::filesystem::path& output);

/// The model's recurrent layers, as safetensors. Returns the Python that makes a module to take
/// them.
std::string export_pytorch(const std::filesystem::path& model, const std::filesystem::path& output);

}  // namespace reel::onnx
