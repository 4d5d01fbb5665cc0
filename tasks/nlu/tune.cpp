// A random search that stays near its best so far. A trial is dropped once its dev score falls
// behind the median of the finished trials' at the same epoch.

#include <reel/tasks/data/folds.h>
#include <reel/tasks/nlu/tune.h>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace reel {
namespace {

/// Thrown from a listener, which ends the training.
struct Dropped {
  bool out_of_time;
};

double mean_of(std::span<const Figure> figures) {
  double total = 0;
  for (const Figure& figure : figures) total += figure.value;
  return total / static_cast<double>(std::max<std::size_t>(figures.size(), 1));
}

Candidate as_given(const Settings& settings) {
  const TrainOptions& training = settings.training;
  std::string optimizer = training.optimizer.weight_decay > 0 ? "adamw" : "adam";
  if (training.rule != Optimizer::Rule::adam)
    optimizer = training.rule == Optimizer::Rule::sgd ? "sgd" : "rmsprop";
  return {optimizer, training.optimizer.learning_rate, settings.architecture.layers,
          settings.architecture.hidden, settings.regularisation.dropout};
}

/// Each setting changes with a chance of two in five.
Candidate near(Candidate from, const Settings& settings, DataRandom& random) {
  const auto changes = [&] { return random() % 5 < 2; };
  const auto one_of = [&](const auto& choices) { return choices[random() % choices.size()]; };
  if (random() % 5 == 0) {
    Settings other = settings;
    other.use_optimizer(from.optimizer = one_of(optimizer_names()));
    from.learning_rate = other.training.optimizer.learning_rate;
  }
  if (changes()) from.learning_rate *= one_of(std::array{0.35, 0.6, 1.7, 3.0});
  from.learning_rate = std::stod(fmt::format("{:.2g}", from.learning_rate));  // as it is printed
  if (changes()) from.layers = one_of(std::array{1, 1, 2});
  if (changes()) from.hidden = one_of(std::array{48, 64, 96, 128, 192, 256});
  if (changes()) from.dropout = one_of(std::array{0.1, 0.2, 0.3, 0.4, 0.5});
  return from;
}

class Search {
 public:
  /// `reserve` is the time to keep for the end, as a multiple of the winner's.
  Search(const Device& device, const Dataset& data, const std::vector<Example>& dev, double seconds,
         double reserve, const ModelListener& listener)
      : device_(device),
        data_(data),
        dev_(dev),
        seconds_(seconds),
        reserve_(reserve),
        listener_(listener) {}

  Tuned run(const Settings& settings) {
    std::vector<Candidate> tried = {as_given(settings)};
    Tuned tuned = attempt(tried.front(), settings);
    tuned.first_score = tuned.score;
    listener_.note(fmt::format("trial 1: {:.2f}  {}", 100 * tuned.score, tuned.winner.options()));
    best_seconds_ = elapsed();
    DataRandom random(settings.training.seed);
    constexpr int kMostRepeats = 1000;
    for (int repeats = 0;
         repeats < kMostRepeats && elapsed() + reserve_ * best_seconds_ < seconds_;) {
      const Candidate candidate = near(tuned.winner, settings, random);
      repeats = std::ranges::contains(tried, candidate) ? repeats + 1 : 0;
      if (repeats > 0) continue;
      tried.push_back(candidate);
      const std::string verdict = challenge(tuned, candidate, settings);
      listener_.note(fmt::format("trial {}: {}  {}", ++tuned.trials, verdict, candidate.options()));
    }
    return tuned;
  }

 private:
  std::string challenge(Tuned& tuned, const Candidate& candidate, const Settings& settings) {
    try {
      const Tuned own = attempt(candidate, settings);
      if (own.score <= tuned.score) return fmt::format("{:.2f}", 100 * own.score);
      std::tie(tuned.model, tuned.winner, tuned.score) = std::tie(own.model, own.winner, own.score);
      best_seconds_ = elapsed() - began_;
      return fmt::format("{:.2f} *", 100 * own.score);
    } catch (const Dropped& dropped) {
      ++tuned.dropped;
      return dropped.out_of_time ? "out of time" : "dropped";
    } catch (const Diverged&) {
      ++tuned.dropped;
      return "diverged";
    }
  }

  Tuned attempt(const Candidate& candidate, const Settings& settings) {
    began_ = elapsed();
    std::vector<double> curve;  // the best dev score so far, after each epoch
    ModelListener watch;
    if (curves_.empty() && reserve_ == 0)
      watch.on_note = listener_.on_note;  // no later run will tell
    watch.on_progress = [&](const Progress& progress) {
      const double to_keep = reserve_ * std::max(best_seconds_, elapsed() - began_);
      if (!curves_.empty() && elapsed() + to_keep > seconds_) throw Dropped{true};
      if (listener_.on_progress) listener_.on_progress(progress);
    };
    watch.on_epoch = [&](const EpochReport& report) {
      curve.push_back(std::max(curve.empty() ? 0 : curve.back(),
                               mean_of(report.dev.value_or(Evaluation()).scores)));
      if (4 * report.epoch >= report.epochs && is_behind(curve)) throw Dropped{false};
    };
    const Model model = train_model(device_, data_.examples, dev_, candidate.applied_to(settings),
                                    watch, data_.hints);
    curves_.push_back(std::move(curve));
    const double score =
        mean_of(headline_of(Predictor(model).evaluate(dev_), model.architecture().multi_label));
    return {.model = model, .winner = candidate, .score = score, .trials = 1, .dropped = 0};
  }

  bool is_behind(std::span<const double> curve) const {
    constexpr double kNoise = 0.003;
    if (curves_.empty()) return false;
    std::vector<double> others;
    others.reserve(curves_.size());
    for (const std::vector<double>& other : curves_)
      others.push_back(other[std::min(other.size(), curve.size()) - 1]);
    std::ranges::sort(others);
    return curve.back() < others[(others.size() - 1) / 2] - kNoise;
  }

  double elapsed() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

  const Device& device_;
  const Dataset& data_;
  const std::vector<Example>& dev_;
  double seconds_, reserve_;
  const ModelListener& listener_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double began_ = 0, best_seconds_ = 0;
  std::vector<std::vector<double>> curves_;  // of the finished trials
};

}  // namespace

Settings Candidate::applied_to(Settings settings) const {
  settings.use_optimizer(optimizer);
  settings.training.optimizer.learning_rate = learning_rate;
  settings.architecture.layers = layers;
  settings.architecture.hidden = hidden;
  settings.regularisation.dropout = dropout;
  return settings;
}

std::string Candidate::options() const {
  return fmt::format("--optimizer {} --lr {} --layers {} --hidden {} --dropout {}", optimizer,
                     learning_rate, layers, hidden, dropout);
}

Tuned tune(const Device& device, const Dataset& data, const std::vector<Example>& dev,
           Settings settings, double seconds, const ModelListener& listener) {
  constexpr std::size_t kLeastExamples = 50;
  constexpr double kFinalRun = 1.6;  // on all the data, and perhaps with a closing run
  settings.architecture.multi_label |= labels_of(data.examples).multi_label;
  if (!dev.empty()) {
    Tuned tuned = Search(device, data, dev, seconds, 0, listener).run(settings);
    if (listener.on_epoch) std::ranges::for_each(tuned.model.history(), listener.on_epoch);
    return tuned;
  }
  if (data.examples.size() < kLeastExamples) {
    throw Error("{} examples are too few to compare settings on; it takes {}, or dev data",
                data.examples.size(), kLeastExamples);
  }
  Dataset rest{.hints = data.hints};
  std::vector<Example> held;
  const std::vector<int> folds = deal_into_folds(data.examples, 5, settings.training.seed);
  for (std::size_t i = 0; i < folds.size(); ++i)
    (folds[i] == 0 ? held : rest.examples).push_back(data.examples[i]);
  listener.note(
      fmt::format("judging the trials on {} of the {} examples", held.size(), folds.size()));
  Tuned tuned = Search(device, rest, held, seconds, kFinalRun, listener).run(settings);
  tuned.model = train_model(device, data.examples, {}, tuned.winner.applied_to(settings), listener,
                            data.hints);
  return tuned;
}

}  // namespace reel
