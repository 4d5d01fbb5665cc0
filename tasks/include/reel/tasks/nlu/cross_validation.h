#pragma once

#include <reel/tasks/nlu/model.h>

namespace reel {

/// The last three are NLU++'s, over 20 folds.
enum class Protocol {
  folds,        ///< trains on all of k folds but one, and tests on that
  twenty_fold,  ///< trains on one, and tests on the rest
  ten_fold,     ///< trains on folds 2i and 2i + 1, and tests on the rest
  large,        ///< tests on folds 2i and 2i + 1, and trains on the rest
};

struct CrossValidationOptions {
  Protocol protocol = Protocol::folds;
  int folds = 5;  ///< for Protocol::folds
  /// Another domain, on which every run is tested in place of its own other folds. With
  /// Protocol::folds there is then one run, on all the data.
  std::vector<Example> test;
  /// The labels that count on `test`. Without them, those count that both sides have.
  std::optional<Labels> shared;
  int most_runs = std::numeric_limits<int>::max();  ///< to make only the first few
  /// One run at a time on each.
  std::vector<Device> devices = {Device::cpu()};
  /// Hears of each run as it ends, one at a time.
  std::function<void(int done, int runs, const Scores&)> on_run;
  std::function<void(const std::string&)> warn;  ///< hears the first run's warnings
};

struct CrossValidation {
  std::vector<std::vector<Figure>> runs;
  std::vector<Figure> means, deviations;  ///< over the runs that have each
  Scores pooled;                          ///< of all the runs' answers together
};

CrossValidation cross_validate(const Dataset& data, Settings settings,
                               const CrossValidationOptions& options);

/// Makes a model of any kind from one run's examples.
using Learner = std::function<std::unique_ptr<TextPredictor>(const Device&, const Dataset&,
                                                             const ModelListener&)>;

/// `seed` deals the folds.
CrossValidation cross_validate(const Dataset& data, const Learner& learn, std::uint64_t seed,
                               const CrossValidationOptions& options);

}  // namespace reel
