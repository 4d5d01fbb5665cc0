#include <reel/tasks/data/folds.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <random>

namespace reel {

std::vector<int> deal_into_folds(std::span<const Example> examples, int folds, std::uint64_t seed) {
  std::map<std::string, std::vector<int>> copies;
  for (int i = 0; i < std::ssize(examples); ++i) copies[fold(examples[i].text)].push_back(i);
  std::vector<std::vector<int>> groups;
  groups.reserve(copies.size());
  const auto intents_of = [&](int i) -> const auto& { return examples[i].intents; };
  for (auto& [text, own] : copies)
    std::ranges::sort(groups.emplace_back(std::move(own)), {}, intents_of);
  std::ranges::shuffle(groups, std::mt19937_64(seed));
  std::ranges::stable_sort(groups, {}, [&](const std::vector<int>& own) -> const auto& {
    return intents_of(own.front());
  });
  std::vector<int> dealt(examples.size());
  for (int turn = 0; turn < std::ssize(groups); ++turn) {
    for (const int i : groups[turn]) dealt[i] = turn % folds;
  }
  return dealt;
}

}  // namespace reel
