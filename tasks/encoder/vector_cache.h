#pragma once

#include <unordered_map>

#include "encoder/encoder_parts.h"

namespace reel {

/// What a frozen encoder makes of texts, on the host. Each text is encoded once.
class VectorCache {
 public:
  struct Vectors {
    std::vector<float> text;   ///< [width]
    std::vector<float> words;  ///< [words, width]
  };

  /// Keeps references to both. Without `words` it keeps only the texts' own vectors.
  VectorCache(const EncoderParts& encoder, Context& context, std::optional<Splitting> words)
      : encoder_(encoder), context_(context), splitting_(words) {}

  Index width() const { return encoder_.width(); }

  bool has_words() const { return splitting_.has_value(); }

  /// Encodes those that it lacks.
  void add(std::span<const std::string_view> texts);
  /// Of a text that was added. It lasts until `clear`.
  const Vectors& operator[](std::string_view text) const { return vectors_.at(std::string(text)); }
  void put(const std::string& text, Vectors vectors) { vectors_.emplace(text, std::move(vectors)); }
  void clear() { vectors_.clear(); }

 private:
  void encode(std::span<const std::string_view> texts);

  const EncoderParts& encoder_;
  Context& context_;
  std::optional<Splitting> splitting_;
  std::unordered_map<std::string, Vectors> vectors_;
};

}  // namespace reel
