#pragma once

#include <reel/tasks/score/calibration.h>
#include <reel/tasks/train/task.h>
#include <reel/tensor/lookup.h>

#include "compare/feature_sets.h"

namespace reel {

/// Two linear classifiers over sparse features, for the trainer: an SVM, which minimises the hinge
/// loss, and a logistic regression. They share only the fetching of weights, which is most of the
/// work.
class LinearTask final : public Task {
 public:
  enum Learner { svm, logistic };

  LinearTask(Context& context, const FeatureSet& features, std::span<const AnalysedSentence> train);

  Parameters parameters() const override { return {{"weights", weights_}, {"bias", bias_}}; }
  std::vector<int> begin_epoch(DataRandom& /*random*/) override {
    return std::vector<int>(train_.size());
  }
  std::uint64_t upload(std::span<const int> examples) override { return upload(train_, examples); }
  StepResult step(Tape& tape) override;
  std::optional<Evaluation> validate() override { return std::nullopt; }

  /// By Learner.
  std::array<std::vector<Forecast>, 2> margins_of(std::span<const AnalysedSentence> sentences);

 private:
  std::uint64_t upload(std::span<const AnalysedSentence> sentences, std::span<const int> chosen);
  /// [batch, learners]
  Var margins(Tape& tape) const;

  Context& context_;
  const FeatureSet& features_;
  std::span<const AnalysedSentence> train_;
  double scale_;  // gives the features' vectors a usual length of 1
  SparseFeatures found_;
  Parameter weights_, bias_;

  std::vector<int> starts_, is_real_, counting_;
  Tensor ids_, values_, labels_;  // [features], [features, 1], [batch]
  Lookup by_sentence_;
};

}  // namespace reel
