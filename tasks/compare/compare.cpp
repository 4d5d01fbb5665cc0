#include "compare/analysis.h"
#include "compare/linear_task.h"
#include "trigram/parts.h"

namespace reel {
namespace {

/// Of equal width, from the first percentile to the last.
std::vector<MarginBin> bins_of(std::vector<Forecast> margins) {
  constexpr int kBins = 15;
  std::ranges::sort(margins, {}, &Forecast::value);
  const double low = margins[margins.size() / 100].value;
  const double width =
      (margins[margins.size() - 1 - margins.size() / 100].value - low) / kBins + 1e-12;
  std::array<std::array<double, 3>, kBins> sums{};  // of sentences, margins and real ones
  for (const auto& [margin, is_real] : margins) {
    auto& sum =
        sums[static_cast<std::size_t>(std::clamp((margin - low) / width, 0.0, kBins - 1.0))];
    sum = {sum[0] + 1, sum[1] + margin, sum[2] + (is_real ? 1 : 0)};
  }
  std::vector<MarginBin> bins;
  for (const auto& [count, margin, real] : sums) {
    if (count > 0) bins.push_back({margin / count, real / count});
  }
  return bins;
}

MethodResult result_of(std::vector<Forecast> margins, const Calibration& calibration,
                       std::span<const AnalysedSentence> test) {
  MethodResult result{.calibration = calibration, .bins = bins_of(margins)};
  std::array<std::vector<Forecast>, kLengthGroups.size()> groups;
  std::vector<Forecast> confidences;
  for (std::size_t i = 0; i < margins.size(); ++i) {
    const double log_odds = margins[i].value = calibration.log_odds(margins[i].value);
    const auto* group =
        std::lower_bound(kLengthGroups.begin(), kLengthGroups.end() - 1, std::ssize(test[i].words));
    groups[group - kLengthGroups.begin()].push_back(margins[i]);
    confidences.push_back({probability_of(std::abs(log_odds)), (log_odds > 0) == margins[i].came});
  }
  result.accuracy = accuracy_of_margins(margins);
  result.interval = wilson_interval(result.accuracy, static_cast<double>(margins.size()));
  result.calibration_error = calibration_error(confidences);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (!groups[i].empty()) result.by_length[i] = accuracy_of_margins(groups[i]);
  }
  return result;
}

/// A short run takes the place of a penalty on the weights. Adam's large epsilon keeps those of
/// rare features small.
void try_linear(Context& context, const FeatureSet& features, const AnalysedData& data,
                std::uint64_t seed, std::vector<MethodResult>& results) {
  LinearTask task(context, features, data.train);
  train(context, task,
        {.epochs = 3,
         .batch = static_cast<int>(std::max<std::size_t>(data.train.size() / 200, 8)),
         .bucket = 1,
         .optimizer = {.learning_rate = 0.4, .epsilon = 1e-4},
         .schedule = {.decay = Schedule::Decay::linear},
         .seed = seed});
  const auto dev = task.margins_of(data.dev);
  const auto test = task.margins_of(data.test);
  for (const LinearTask::Learner learner : {LinearTask::svm, LinearTask::logistic}) {
    MethodResult& result =
        results.emplace_back(result_of(test[learner], Calibration::fit(dev[learner]), data.test));
    result.features = features.name;
    result.learner = learner == LinearTask::svm ? "SVM" : "logistic";
  }
}

MethodResult try_network(const TrigramModel& model, const AnalysedData& data) {
  const TrigramParts& parts = model.parts();
  std::vector<WordIds> sentences;
  sentences.reserve(data.test.size());
  for (const AnalysedSentence& sentence : data.test) {
    sentences.push_back(ids_of(spoken_words(text_of(sentence.words, data.words)), parts.words));
  }
  Context context(parts.context.device());
  std::vector<Forecast> margins;
  for (const std::vector<float>& evidence :
       parts.log_odds(context, parts.hear(context, std::move(sentences)))) {
    margins.push_back({total_of(evidence), data.test[margins.size()].is_real});
  }
  MethodResult result = result_of(std::move(margins), {}, data.test);
  const bool direct = model.method() == TrigramMethod::direct;
  result.features = direct ? "word vectors (direct)" : "language models against the trigram (lm)";
  result.learner = "BiLSTM";
  return result;
}

}  // namespace

std::string length_group_name(std::size_t group) {
  return fmt::format("{}-{}", group > 0 ? kLengthGroups[group - 1] + 1 : kShortestSentence,
                     kLengthGroups[group]);
}

Comparison compare_methods(const Device& device, const TrigramFolder& folder,
                           const CompareOptions& options, const ModelListener& listener) {
  const AnalysedData data = analyse(folder, options, listener);
  Comparison comparison{.sentences = std::ssize(data.test)};
  Context context(device, {.seed = options.seed, .spare_rows = true});
  for (const FeatureSet& features : feature_sets()) {
    if (features.needs_tags && !options.tagger) {
      comparison.skipped.push_back(features.name);
      continue;
    }
    listener.note("trying " + features.name);
    try_linear(context, features, data, options.seed, comparison.results);
  }
  for (const TrigramMethod method : {TrigramMethod::direct, TrigramMethod::lm}) {
    const std::size_t before = comparison.results.size();
    for (const TrigramModel& model : options.models) {
      if (model.method() == method) comparison.results.push_back(try_network(model, data));
    }
    if (comparison.results.size() > before || !options.trains_networks) continue;
    comparison.results.push_back(try_network(
        train_trigram_model(device, folder, {.method = method, .seed = options.seed}, listener),
        data));
  }
  return comparison;
}

}  // namespace reel
