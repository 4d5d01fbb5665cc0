#pragma once

#include <reel/kernels/device.h>
#include <reel/tasks/prediction.h>
#include <reel/tasks/score/scores.h>
#include <reel/tasks/train/trainer.h>

#include <filesystem>
#include <memory>
#include <span>

namespace reel {

struct SlotValues;

/// One thread's working memory for a model of any kind. Each thread that predicts makes its own.
class TextPredictor {
 public:
  TextPredictor() = default;
  TextPredictor(const TextPredictor&) = delete;
  TextPredictor& operator=(const TextPredictor&) = delete;
  virtual ~TextPredictor() = default;

  /// These throw on text that is not UTF-8, or is over the limit of 20,000 tokens.
  std::vector<Prediction> predict(std::span<const std::string_view> texts);
  Prediction predict(std::string_view text);

  /// What "tomorrow" counts from. Without it, each call reads the local clock.
  void set_now(std::optional<Moment> now) { now_ = now; }

  virtual Labels labels() const = 0;
  /// How its training went, if it keeps that.
  virtual std::vector<EpochReport> history() const { return {}; }

  /// From now on, predictions name the examples behind them. Throws if it keeps none.
  virtual void explain();

  /// Each example is read at the moment when it was said, if the data shows that.
  std::vector<Answer> answer(std::span<const Example> examples);
  /// Throws if the examples have nothing that the model predicts.
  Scores evaluate(std::span<const Example> examples);

 private:
  /// All but the entities' values. Their spans are in the order of the text.
  virtual std::vector<Prediction> recognise(std::span<const std::string_view> texts) = 0;
  /// Null for a kind of model that has no slots.
  virtual const SlotValues* slot_values() const { return nullptr; }

  void add_values(Prediction& prediction, Moment now) const;

  std::optional<Moment> now_;
};

class ModelFile;

/// For whichever kind of model the file holds.
std::unique_ptr<TextPredictor> make_predictor(const ModelFile& file);
std::unique_ptr<TextPredictor> load_predictor(const std::filesystem::path& path,
                                              const Device& device = Device::cpu());

Answer answer_of(Prediction prediction);

}  // namespace reel
