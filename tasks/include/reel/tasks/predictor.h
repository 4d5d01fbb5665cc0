#pragma once

#include <reel/kernels/device.h>
#include <reel/tasks/prediction.h>
#include <reel/tasks/score/scores.h>
#include <reel/tasks/train/trainer.h>

#include <filesystem>
#include <memory>
#include <span>

namespace reel {

/// One thread's working memory for a model of any kind. Each thread that predicts makes its own.
class TextPredictor {
 public:
  TextPredictor() = default;
  TextPredictor(const TextPredictor&) = delete;
  TextPredictor& operator=(const TextPredictor&) = delete;
  virtual ~TextPredictor() = default;

  /// These throw on text that is not UTF-8, or is over the limit of 20,000 tokens.
  virtual std::vector<Prediction> predict(std::span<const std::string_view> texts) = 0;
  Prediction predict(std::string_view text);

  virtual Labels labels() const = 0;
  /// How its training went, if it keeps that.
  virtual std::vector<EpochReport> history() const { return {}; }

  /// From now on, predictions name the examples behind them. Throws if it keeps none.
  virtual void explain();

  std::vector<Answer> answer(std::span<const Example> examples);
  /// Throws if the examples have nothing that the model predicts.
  Scores evaluate(std::span<const Example> examples);
};

class ModelFile;

/// For whichever kind of model the file holds.
std::unique_ptr<TextPredictor> make_predictor(const ModelFile& file);
std::unique_ptr<TextPredictor> load_predictor(const std::filesystem::path& path,
                                              const Device& device = Device::cpu());

Answer answer_of(Prediction prediction);

}  // namespace reel
