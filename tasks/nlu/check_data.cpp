#include "nlu/check_data.h"

#include <reel/tasks/score/stats.h>

#include <algorithm>
#include <map>

#include "score/label_filter.h"

namespace reel {

void check_dev(const Labels& known, const Labels& dev) {
  const Labels common = common_labels(known, dev);
  const auto check = [&](std::string_view kind, std::vector<std::string> Labels::* names) {
    if ((common.*names).empty() && !(known.*names).empty() && !(dev.*names).empty()) {
      throw Error("the training data has none of the dev data's {}, such as {}", kind,
                  (dev.*names).front());
    }
  };
  check("intents", &Labels::intents);
  check("slot types", &Labels::slot_types);
  if (common.intents.empty() && common.slot_types.empty()) {
    throw Error("the dev data has no {} to judge by", known.intents.empty() ? "slots" : "intents");
  }
}

void warn_of_doubtful(std::span<const Example> examples, const ModelListener& listener) {
  constexpr std::size_t kMostNamed = 5;
  if (!listener.on_note) return;
  const std::vector<Conflict> conflicts = find_conflicts(examples);
  for (std::size_t i = 0; i < std::min(kMostNamed, conflicts.size()); ++i)
    listener.note("warning: " + describe(conflicts[i]));
  if (conflicts.size() > kMostNamed)
    listener.note(fmt::format("warning: {} more such texts; reel stats lists them",
                              conflicts.size() - kMostNamed));

  std::map<std::string_view, int> counts;
  for (const Example& example : examples) {
    for (const std::string& intent : example.intents) ++counts[intent];
  }
  const auto joined = std::ranges::find_if(counts, [&](const auto& own) {
    const std::size_t plus = own.first.find('+');
    return plus != std::string_view::npos && counts.contains(own.first.substr(0, plus));
  });
  if (joined != counts.end())
    listener.note(
        fmt::format("warning: {} is taken as one intent; --multi-label splits it", joined->first));
  std::erase_if(counts, [](const auto& own) { return own.second > 1; });
  if (!counts.empty()) {
    listener.note(fmt::format("warning: {} with only one example, such as {}",
                              counted(counts.size(), "intent"), counts.begin()->first));
  }
}

std::string counted(std::size_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

}  // namespace reel
