#include "compare/linear_task.h"

#include <reel/layers/losses.h>

#include <bit>
#include <numeric>

#include "train/batches.h"

namespace reel {
namespace {

constexpr std::size_t kIdsPerSentence = 16;
constexpr int kMostBits = 21;

double usual_length(const FeatureSet& features, std::span<const AnalysedSentence> sentences) {
  const std::size_t stride = sentences.size() / 1000 + 1;
  SparseFeatures found;
  double count = 0;
  for (std::size_t i = 0; i < sentences.size(); i += stride, ++count)
    features.extract(sentences[i], found);
  return std::sqrt(
      std::inner_product(found.values.begin(), found.values.end(), found.values.begin(), 1e-9) /
      count);
}

}  // namespace

LinearTask::LinearTask(Context& context, const FeatureSet& features,
                       std::span<const AnalysedSentence> train)
    : context_(context),
      features_(features),
      train_(train),
      scale_(1 / usual_length(features, train)),
      found_{std::min(kMostBits, static_cast<int>(std::bit_width(train.size() * kIdsPerSentence)))},
      weights_(Tensor::zeros(context, {1 << found_.bits, 2}), Parameter::Updates::by_rows),
      bias_(Tensor::zeros(context, {2})) {}

std::uint64_t LinearTask::upload(std::span<const AnalysedSentence> sentences,
                                 std::span<const int> chosen) {
  found_.ids.clear();
  found_.values.clear();
  is_real_.clear();
  starts_.assign(1, 0);
  for (const int i : chosen) {
    features_.extract(sentences[i], found_);
    starts_.push_back(static_cast<int>(found_.ids.size()));
    is_real_.push_back(sentences[i].is_real ? 1 : 0);
  }
  const Index capacity = context_.capacity(std::ssize(found_.ids));
  found_.ids.resize(capacity, kNone);
  found_.values.resize(capacity);
  counting_.resize(capacity);
  std::ranges::iota(counting_, 0);

  const auto put = [&](const auto& values) {
    return Tensor::from(context_, {std::ssize(values)}, values);
  };
  ids_ = put(found_.ids);
  values_ = put(found_.values).unsqueeze(-1);
  labels_ = put(is_real_);
  by_sentence_ = {put(counting_), put(starts_)};
  return key_of({capacity, std::ssize(chosen)});
}

Var LinearTask::margins(Tape& tape) const {
  const Var terms = gather(tape.use(weights_), ids_) * tape.constant(values_);
  return gather(terms, by_sentence_) * scale_ + tape.use(bias_);
}

StepResult LinearTask::step(Tape& tape) {
  const Var scores = margins(tape);
  const Var signs = tape.constant(greater(labels_, 0) * 2 - 1);
  return {mean(relu(1 - signs * select(scores, 1, svm))) +
          binary_cross_entropy(select(scores, 1, logistic), labels_)};
}

std::array<std::vector<Forecast>, 2> LinearTask::margins_of(
    std::span<const AnalysedSentence> sentences) {
  constexpr std::size_t kAtOnce = 256;
  std::array<std::vector<Forecast>, 2> found;
  for (std::size_t first = 0; first < sentences.size(); first += kAtOnce) {
    std::vector<int> chosen(std::min(kAtOnce, sentences.size() - first));
    std::ranges::iota(chosen, first);
    Tape tape(context_, Mode::predict);
    upload(sentences, chosen);
    const std::vector<double> values = margins(tape).value().to_vector();
    for (std::size_t i = 0; i < values.size(); ++i)
      found[i % 2].push_back({values[i], sentences[first + i / 2].is_real});
  }
  return found;
}

}  // namespace reel
