#pragma once

#include <reel/kernels/device.h>

#include <filesystem>

namespace reel {

/// Writes a model of any kind again, with its matrices in 8 bits. The new file is smaller, and a
/// CPU predicts faster with it. An existing file is replaced only once the new one is whole. Throws
/// for a model that is int8 already.
void quantize_model(const std::filesystem::path& from, const std::filesystem::path& to,
                    const Device& device = Device::cpu());

}  // namespace reel
