#pragma once

#include <reel/tasks/predictor.h>
#include <reel/tasks/text_trace.h>
#include <reel/tasks/train/trainer.h>
#include <reel/tasks/trigram/dataset.h>

namespace reel {

class ModelFile;
struct TrigramParts;

enum class TrigramMethod {
  lm,     ///< sets language models of real text against the trigram, word by word
  direct  ///< a BiLSTM over the words
};

/// Tells real sentences from a trigram's. It never changes, so copies and threads may share it.
class TrigramModel {
 public:
  explicit TrigramModel(std::shared_ptr<const TrigramParts> parts) : parts_(std::move(parts)) {}
  explicit TrigramModel(const ModelFile& file);

  static TrigramModel load(const std::filesystem::path& path, const Device& device = Device::cpu());
  /// An existing file is replaced only once the new one is whole.
  void save(const std::filesystem::path& path) const;

  TrigramMethod method() const;
  /// Of the judge, and of the language model if it has one.
  std::vector<TextTrace> trace(std::string_view text) const;

  const TrigramParts& parts() const { return *parts_; }

 private:
  std::shared_ptr<const TrigramParts> parts_;
};

/// Answers with the intent `real` or `fake`, and each word's evidence.
class TrigramPredictor final : public TextPredictor {
 public:
  explicit TrigramPredictor(TrigramModel model);

  Labels labels() const override;

 private:
  std::vector<Prediction> recognise(std::span<const std::string_view> texts) override;

  TrigramModel model_;
  Context context_;
};

/// What is not given follows the method and the size of the data. The sizes and rates are those of
/// the language model, or of the direct classifier.
struct TrigramSettings {
  TrigramMethod method = TrigramMethod::lm;
  std::optional<int> epochs, batch, hidden;
  std::optional<double> learning_rate, dropout;
  int order = 5;  ///< of the n-gram model of real text
  std::uint64_t seed = 1;
};

/// It never reads the test sentences.
TrigramModel train_trigram_model(const Device& device, const TrigramFolder& folder,
                                 const TrigramSettings& settings = {},
                                 const ModelListener& listener = {});

}  // namespace reel
