#pragma once

#include <reel/tasks/predictor.h>

namespace reel {

struct RetrieverParts;

struct RetrieverSettings {
  std::filesystem::path encoder;  ///< its folder
  double fallback = 0.01;         ///< the share of on-topic texts to give up, to catch the others
  double threshold = 0.4;         ///< the confidence above which a text has one of several intents
  bool multi_label = false;
};

/// Answers from the labelled examples that are most like a text, and learns nothing. It keeps those
/// examples, text and all. It never changes, so copies and threads may share it.
class Retriever {
 public:
  Retriever(const Device& device, const Dataset& data, const RetrieverSettings& settings);
  explicit Retriever(const ModelFile& file);

  static Retriever load(const std::filesystem::path& path, const Device& device = Device::cpu());
  /// An existing file is replaced only once the new one is whole.
  void save(const std::filesystem::path& path) const;

  /// A copy that also knows these, whose labels may be new. A text that it has already takes
  /// the new intents, or the new slots, in place of the old.
  Retriever with(const Dataset& more) const;

  const std::vector<Example>& examples() const;
  std::unique_ptr<TextPredictor> predictor() const;

 private:
  explicit Retriever(std::shared_ptr<const RetrieverParts> parts) : parts_(std::move(parts)) {}

  std::shared_ptr<const RetrieverParts> parts_;
};

}  // namespace reel
