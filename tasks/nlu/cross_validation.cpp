#include <reel/tasks/nlu/cross_validation.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>
#include <map>
#include <mutex>
#include <set>

#include "data/lines.h"

namespace reel {
namespace {

constexpr int kProtocolFolds = 20;

/// N, for an example from a file named foldN.
std::optional<int> own_fold(const Example& example) {
  const std::string name = std::filesystem::path(example.place).filename().string();
  if (!name.starts_with("fold")) return std::nullopt;
  return number_in<int>(std::string_view(name).substr(4, name.find_first_of(".:") - 4));
}

std::vector<int> twenty_folds(std::span<const Example> examples, std::uint64_t seed) {
  if (!std::ranges::all_of(examples, [](const Example& e) { return own_fold(e).has_value(); })) {
    return deal_into_folds(examples, kProtocolFolds, seed);
  }
  std::vector<int> folds(examples.size());
  std::ranges::transform(examples, folds.begin(),
                         [](const Example& e) { return own_fold(e).value_or(0); });
  const std::set<int> distinct(folds.begin(), folds.end());
  if (distinct.size() != kProtocolFolds || *distinct.begin() != 0 ||
      *distinct.rbegin() != kProtocolFolds - 1) {
    throw Error("this protocol needs the files fold0 to fold19, and the data has {} folds",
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

/// Drops every label that only one of two domains has.
class LabelFilter {
 public:
  LabelFilter(std::span<const Example> train, const CrossValidationOptions& options) {
    if (options.shared) {
      intents_.insert(options.shared->intents.begin(), options.shared->intents.end());
      types_.insert(options.shared->slot_types.begin(), options.shared->slot_types.end());
      return;
    }
    for (const Example& example : train) {
      intents_.insert(example.intents.begin(), example.intents.end());
      for (const Span& span : example.spans) types_.insert(span.label);
    }
    LabelFilter of_train = std::exchange(*this, LabelFilter());
    for (Example example : options.test) {
      of_train.apply(example);
      intents_.insert(example.intents.begin(), example.intents.end());
      for (const Span& span : example.spans) types_.insert(span.label);
    }
  }

  void apply(Example& example) const {
    keep(example.intents);
    std::erase_if(example.spans, [&](const Span& span) { return !types_.contains(span.label); });
  }

  void apply(Answer& answer) const {
    if (answer.intents) keep(*answer.intents);
    answer.span_confidences.clear();
    std::erase_if(answer.spans, [&](const Span& span) { return !types_.contains(span.label); });
  }

 private:
  LabelFilter() = default;
  void keep(std::vector<std::string>& intents) const {
    std::erase_if(intents, [&](const std::string& name) { return !intents_.contains(name); });
  }

  std::set<std::string> intents_, types_;
};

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
    all.scored = {all.scored.intents || outcome.scored.intents,
                  all.scored.slots || outcome.scored.slots};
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

std::vector<int> deal_into_folds(std::span<const Example> examples, int folds, std::uint64_t seed) {
  std::map<std::string, std::vector<int>> copies;
  for (int i = 0; i < std::ssize(examples); ++i) copies[fold(examples[i].text)].push_back(i);
  if (folds < 2 || std::ssize(copies) < folds) {
    throw Error("cannot make {} folds of {} distinct texts", folds, copies.size());
  }
  std::vector<std::vector<int>> groups;
  groups.reserve(copies.size());
  const auto intents_of = [&](int i) -> const auto& { return examples[i].intents; };
  for (auto& [text, own] : copies)
    std::ranges::sort(groups.emplace_back(std::move(own)), {}, intents_of);
  std::ranges::shuffle(groups, DataRandom(seed));
  std::ranges::stable_sort(groups, {}, [&](const std::vector<int>& own) -> const auto& {
    return intents_of(own.front());
  });
  std::vector<int> dealt(examples.size());
  for (int turn = 0; turn < std::ssize(groups); ++turn) {
    for (const int i : groups[turn]) dealt[i] = turn % folds;
  }
  return dealt;
}

CrossValidation cross_validate(const Dataset& data, const Settings& settings,
                               const CrossValidationOptions& options) {
  const std::uint64_t seed = settings.training.seed;
  const int runs = run_count(options);
  std::vector<int> folds(data.examples.size(), kNone);
  if (options.protocol != Protocol::folds)
    folds = twenty_folds(data.examples, seed);
  else if (options.test.empty())
    folds = deal_into_folds(data.examples, options.folds, seed);
  const LabelFilter filter(data.examples, options);

  const auto run_one = [&](int run, const Device& device) {
    std::vector<Example> train;
    Outcome outcome{.gold = options.test};
    for (std::size_t i = 0; i < folds.size(); ++i) {
      if (trains_on(options.protocol, run, folds[i]))
        train.push_back(data.examples[i]);
      else if (options.test.empty())
        outcome.gold.push_back(data.examples[i]);
    }
    const Model model = train_model(device, std::move(train), {}, settings, {}, data.hints);
    outcome.answers = Predictor(model).answer(outcome.gold);
    outcome.scored = {!model.intents().empty(), !model.slot_types().empty()};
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
