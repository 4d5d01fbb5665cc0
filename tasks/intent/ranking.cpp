#include <reel/tasks/intent/ranking.h>
#include <reel/tasks/prediction.h>

#include <algorithm>
#include <numeric>

namespace reel {

std::vector<RankedIntent> rank_intents(const Vocabulary& intents,
                                       std::span<const float> probabilities, int most) {
  std::vector<int> order(probabilities.size());
  std::ranges::iota(order, 0);
  const auto best_end = order.begin() + std::min(most, intents.size());
  std::ranges::partial_sort(order, best_end, {},
                            [&](int id) { return std::pair(-probabilities[id], id); });
  std::vector<RankedIntent> ranking;
  for (auto id = order.begin(); id != best_end; ++id) {
    ranking.push_back({intents[*id], std::min(1.0F, probabilities[*id])});
  }
  return ranking;
}

void fall_back(std::vector<RankedIntent>& ranking) {
  std::erase_if(ranking, [](const RankedIntent& own) { return own.name == kOutOfScope; });
  const double best = ranking.empty() ? 0 : ranking.front().confidence;
  ranking.insert(ranking.begin(), {std::string(kOutOfScope), std::max(best, 1 - best)});
}

void rank(Prediction& prediction, const Vocabulary& intents, std::span<const float> probabilities,
          bool on_topic, std::optional<double> threshold) {
  prediction.ranking = rank_intents(intents, probabilities);
  bool matches = on_topic && prediction.ranking.front().name != kOutOfScope;
  if (threshold) {
    const auto above =
        std::ranges::count_if(probabilities, [&](float p) { return matches && p > *threshold; });
    prediction.intents = rank_intents(intents, probabilities, static_cast<int>(above));
    std::erase_if(*prediction.intents,
                  [](const RankedIntent& own) { return own.name == kOutOfScope; });
    matches = above > 0;
  }
  if (!matches) fall_back(prediction.ranking);
}

}  // namespace reel
