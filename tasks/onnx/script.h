#pragma once

#include <filesystem>

namespace reel::onnx {

/// Writes reel_onnx.py at `path`. Returns false, and writes nothing, if a file is there that is not
/// just as some version of reel left it.
bool write_script(const std::filesystem::path& path);

}  // namespace reel::onnx
