#pragma once

#include <reel/kernels/device.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace reel {

struct EncoderParts;

/// Hears how much of a file has come. `total` is 0 while it is not known.
using DownloadListener = std::function<void(const std::string& file, Index done, Index total)>;

/// The folder of a pretrained encoder. `name` is that folder, or else a model's name on the Hugging
/// Face hub, which is downloaded once into the hub's usual cache. Throws for an architecture that
/// reel cannot run, before any weights are fetched.
std::filesystem::path find_encoder(const std::string& name, const DownloadListener& listener = {});

/// A pretrained BERT or DistilBERT, with its tokeniser. Copies and threads may share it.
class Encoder {
 public:
  /// From a folder in Hugging Face's layout.
  explicit Encoder(const std::filesystem::path& folder, const Device& device = Device::cpu());

  Index width() const;

  /// With the marks for the start and the end, and however many there are.
  std::vector<int> token_ids(std::string_view text) const;

  /// [texts, width] a vector of length 1 for each. Of a long text it reads only as many tokens as
  /// the model was trained on.
  std::vector<float> embed(std::span<const std::string_view> texts) const;

 private:
  std::shared_ptr<const EncoderParts> parts_;
};

}  // namespace reel
