#pragma once

#include <reel/layers/trace.h>

#include <filesystem>

namespace reel {

/// The inside of one of a trained model's networks, as it reads a text.
struct TextTrace {
  std::string network;              ///< what it is, such as "the encoder"
  std::string objective;            ///< what the gradients are of
  std::vector<std::string> tokens;  ///< one for each step
  std::vector<Trace> passes;
};

/// For whichever kind of model the file holds. The text must have from 1 to 1,000 tokens.
std::vector<TextTrace> trace_model(const std::filesystem::path& path, std::string_view text,
                                   const Device& device = Device::cpu());

}  // namespace reel
