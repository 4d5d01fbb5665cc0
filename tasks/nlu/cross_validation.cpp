#include <reel/tasks/data/folds.h>
#include <reel/tasks/nlu/cross_validation.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>
#include <mutex>
#include <set>

#include "data/lines.h"
#include "score/label_filter.h"

namespace reel {
namespace {

constexpr int kProtocolFolds = 20;

/// N, for an example from a file named foldN.
std::optional<int> own_fold(const Example& example) {
  const std::string name = std::filesystem::path(example.place).filename().string();
  if (!name.starts_with("fold")) return std::nullopt;
  return number_in<int>(std::string_view(name).substr(4, name.find_first_of(".:") - 4));
}

std::vector<int> folds_of(std::span<const Example> examples, const CrossValidationOptions& options,
                          std::uint64_t seed) {
  const bool is_plain = options.protocol == Protocol::folds;
  if (is_plain && !options.test.empty()) return std::vector(examples.size(), kNone);
  const int wanted = is_plain ? options.folds : kProtocolFolds;
  if (wanted < 2) throw Error("it takes two folds or more, not {}", wanted);
  const bool in_files = !is_plain && std::ranges::all_of(examples, [](const Example& e) {
    return own_fold(e).has_value();
  });
  std::vector<int> folds = deal_into_folds(examples, wanted, seed);
  if (in_files)
    std::ranges::transform(examples, folds.begin(),
                           [](const Example& e) { return own_fold(e).value_or(0); });
  const std::set<int> distinct(folds.begin(), folds.end());
  if (std::ssize(distinct) != wanted || *distinct.begin() != 0 ||
      *distinct.rbegin() != wanted - 1) {
    throw Error("this takes the folds 0 to {}, and the data gives {} folds", wanted - 1,
                distinct.size());
  }
  return folds;
}

bool trains_on(Protocol protocol, int run, int fold) {
  switch (protocol) {
    case Protocol::folds: return fold != run;
    case Protocol::twenty_fold: return fold == run;
    case Protocol::ten_fold: return fold / 2 == run;
    case Protocol::large: return fold / 2 != run;
  }
  return false;
}

int run_count(const CrossValidationOptions& options) {
  if (options.protocol == Protocol::folds) return options.test.empty() ? options.folds : 1;
  return options.protocol == Protocol::twenty_fold ? kProtocolFolds : kProtocolFolds / 2;
}

struct Outcome {
  std::vector<Example> gold;
  std::vector<Answer> answers;
  Scored scored;

  Scores scores() const { return score(gold, answers, scored); }
};

CrossValidation summary_of(std::vector<Outcome> outcomes) {
  CrossValidation result;
  Outcome all;
  for (Outcome& outcome : outcomes) {
    result.runs.push_back(figures_of(outcome.scores()));
    std::ranges::move(outcome.gold, std::back_inserter(all.gold));
    std::ranges::move(outcome.answers, std::back_inserter(all.answers));
    all.scored = outcome.scored;
  }
  result.pooled = all.scores();
  for (const auto& [name, pooled] : figures_of(result.pooled)) {
    double count = 0;
    double sum = 0;
    double squares = 0;
    for (const std::vector<Figure>& run : result.runs) {
      const auto own = std::ranges::find(run, name, &Figure::name);
      if (own == run.end()) continue;
      count += 1;
      sum += own->value;
      squares += own->value * own->value;
    }
    result.means.push_back({name, count > 0 ? sum / count : pooled});
    result.deviations.push_back(
        {name,
         count > 1 ? std::sqrt(std::max(0.0, squares - sum * sum / count) / (count - 1)) : 0});
  }
  return result;
}

}  // namespace

CrossValidation cross_validate(const Dataset& data, Settings settings,
                               const CrossValidationOptions& options) {
  // Every run has the whole data's task, whatever its own folds happen to hold.
  settings.architecture.multi_label |= labels_of(data.examples).multi_label;
  const auto learn = [&](const Device& device, const Dataset& own, const ModelListener& listener) {
    return train_model(device, own.examples, {}, settings, listener, own.hints).predictor();
  };
  return cross_validate(data, learn, settings.training.seed, options);
}

CrossValidation cross_validate(const Dataset& data, const Learner& learn, std::uint64_t seed,
                               const CrossValidationOptions& options) {
  const Labels labels = labels_of(data.examples);
  const LabelFilter filter(options.shared.value_or(common_labels(labels, labels_of(options.test))));
  const std::vector<int> folds = folds_of(data.examples, options, seed);
  const int runs = std::clamp(options.most_runs, 1, run_count(options));
  ModelListener of_first;
  of_first.on_note = [&](const std::string& note) {
    if (options.warn && (note.starts_with("warning") || note.starts_with("expect")))
      options.warn(note);
  };

  const auto run_one = [&](int run, const Device& device) {
    std::vector<Example> train;
    Outcome outcome{.gold = options.test};
    for (std::size_t i = 0; i < folds.size(); ++i) {
      if (trains_on(options.protocol, run, folds[i]))
        train.push_back(data.examples[i]);
      else if (options.test.empty())
        outcome.gold.push_back(data.examples[i]);
    }
    const auto model =
        learn(device, {std::move(train), data.hints}, run == 0 ? of_first : ModelListener());
    outcome.answers = model->answer(outcome.gold);
    outcome.scored = {!model->labels().intents.empty(), !labels.slot_types.empty()};
    for (std::size_t i = 0; i < options.test.size(); ++i) {
      filter.apply(outcome.gold[i]);
      filter.apply(outcome.answers[i]);
    }
    return outcome;
  };

  std::vector<Outcome> outcomes(runs);
  std::atomic<int> next = 0;
  std::mutex telling;
  int done = 0;
  const auto work = [&](const Device& device) {
    try {
      for (int run = next++; run < runs; run = next++) {
        outcomes[run] = run_one(run, device);
        const std::scoped_lock lock(telling);
        if (options.on_run) options.on_run(++done, runs, outcomes[run].scores());
      }
    } catch (...) {
      next = runs;  // so that the others stop too
      throw;
    }
  };
  std::vector<std::future<void>> workers;
  workers.reserve(options.devices.size());
  for (const Device& device : options.devices)
    workers.push_back(std::async(std::launch::async, work, device));
  for (std::future<void>& worker : workers) worker.get();
  return summary_of(std::move(outcomes));
}

}  // namespace reel
