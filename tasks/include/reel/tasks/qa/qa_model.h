#pragma once

#include <reel/tasks/data/ontology.h>
#include <reel/tasks/predictor.h>

namespace reel {

struct QaParts;

struct QaSettings {
  std::filesystem::path encoder;  ///< its folder; best, one that has learned extractive QA
  Descriptions questions;         ///< a label without one gets a question made from its name
  bool multi_label = false;
  double threshold = 0.4;  ///< the confidence above which a text has one of several intents
  std::optional<int> epochs, batch;
  std::optional<double> learning_rate;
  std::uint64_t seed = 1;
};

/// Asks a fine-tuned encoder one question for each label, and has it point at the answer: at "yes"
/// or "no" for an intent, and at the words for a slot. So a text costs as many passes as there are
/// labels. It never changes, so copies and threads may share it.
class QaModel {
 public:
  /// The listener first hears how long it will take.
  QaModel(const Device& device, const Dataset& data, const QaSettings& settings,
          const ModelListener& listener = {});
  explicit QaModel(const ModelFile& file);

  /// An existing file is replaced only once the new one is whole.
  void save(const std::filesystem::path& path) const;

  std::unique_ptr<TextPredictor> predictor() const;

 private:
  std::shared_ptr<const QaParts> parts_;
};

}  // namespace reel
