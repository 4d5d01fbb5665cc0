#pragma once

// Classic features and the networks, side by side on one trigram data set.

#include <reel/tasks/nlu/model.h>
#include <reel/tasks/score/calibration.h>
#include <reel/tasks/trigram/model.h>

namespace reel {

/// The longest sentence of each group that gets an accuracy of its own.
inline constexpr std::array<int, 4> kLengthGroups = {11, 17, 27, kLongestSentence};

/// Such as "8-11".
std::string length_group_name(std::size_t group);

/// Test sentences of like margins.
struct MarginBin {
  double margin;  ///< their mean
  double real;    ///< the share that is real
};

/// How one method did on the test sentences. Accuracies are from 0 to 1.
struct MethodResult {
  std::string features, learner;
  double accuracy = 0;
  std::array<double, 2> interval{};  ///< Wilson's, at 95%
  std::array<std::optional<double>, kLengthGroups.size()> by_length;
  Calibration calibration;  ///< fitted on dev
  double calibration_error = 0;
  std::vector<MarginBin> bins;
};

struct Comparison {
  Index sentences = 0;  ///< of the test
  std::vector<MethodResult> results;
  std::vector<std::string> skipped;  ///< the features that needed a tagger
};

struct CompareOptions {
  std::optional<Model> tagger;       ///< of parts of speech
  std::vector<TrigramModel> models;  ///< already trained on this data set
  bool trains_networks = true;       ///< for each method that `models` lacks
  std::uint64_t seed = 1;
};

Comparison compare_methods(const Device& device, const TrigramFolder& folder,
                           const CompareOptions& options, const ModelListener& listener = {});

/// An SVG picture with a panel for each method: the share of real sentences against the margin.
std::string margin_plot(const Comparison& comparison);

}  // namespace reel
