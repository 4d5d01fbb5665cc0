#include <fmt/format.h>
#include <reel/tasks/score/stats.h>
#include <reel/tasks/text/tokenizer.h>
#include <reel/tasks/text/unicode.h>
#include <reel/tasks/text/vocabulary.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>
#include <valarray>

#include "data/lines.h"

namespace reel {
namespace {

struct Repeats {
  std::size_t duplicates = 0;
  std::vector<Conflict> conflicts;
};

Repeats find_repeats(std::span<const Example> examples) {
  Repeats repeats;
  std::unordered_set<std::string> seen;                    // texts with their intents
  std::unordered_map<std::string, const Example*> firsts;  // by text
  for (const Example& example : examples) {
    std::string text;
    for (const Token& token : tokenize(example.text, Splitting::words)) {
      text += fold(token.text) + ' ';
    }
    std::vector<std::string> intents = example.intents;
    std::ranges::sort(intents);
    if (!seen.insert(fmt::format("{}\n{}", text, fmt::join(intents, "\n"))).second) {
      ++repeats.duplicates;
    } else if (!intents.empty() || example.has_intent_set) {
      const auto [first, is_new] = firsts.emplace(std::move(text), &example);
      if (is_new) continue;
      repeats.conflicts.push_back({example.text,
                                   {first->second->intents, first->second->place},
                                   {example.intents, example.place}});
    }
  }
  return repeats;
}

struct Term {
  int word = 0;
  int count = 0;
  double weight = 0;  ///< TF-IDF; an example's weights have length 1
};
using Bag = std::vector<Term>;

Bag bag_of(std::string_view text, Vocabulary& words) {
  std::vector<int> ids;
  for (const Token& token : tokenize(text, Splitting::words)) {
    const std::string word = fold(token.text);
    if (shape(word).find_first_not_of('.') != std::string::npos) ids.push_back(words.add(word));
  }
  std::ranges::sort(ids);
  Bag bag;
  for (const int id : ids) {
    if (bag.empty() || bag.back().word != id) bag.push_back({id});
    ++bag.back().count;
  }
  return bag;
}

std::vector<Bag> bags_of(std::span<const Example> examples) {
  Vocabulary words;
  std::vector<Bag> bags;
  bags.reserve(examples.size());
  for (const Example& example : examples) bags.push_back(bag_of(example.text, words));
  std::vector<double> holders(words.size());
  for (const Bag& bag : bags) {
    for (const Term& term : bag) ++holders[term.word];
  }
  const auto all = static_cast<double>(bags.size());
  for (Bag& bag : bags) {
    double squares = 0;
    for (Term& term : bag) {
      // Smoothed, so that a word in every example still counts.
      term.weight = term.count * (1 + std::log((1 + all) / (1 + holders[term.word])));
      squares += term.weight * term.weight;
    }
    for (Term& term : bag) term.weight /= std::sqrt(squares);
  }
  return bags;
}

struct Variety {
  double ttr = 0, distance = 0;
};

Variety variety_of(std::span<const Bag* const> bags) {
  std::unordered_map<int, double> sum;
  double words = 0, vectors = 0;
  for (const Bag* bag : bags) {
    if (!bag->empty()) ++vectors;
    for (const Term& term : *bag) {
      sum[term.word] += term.weight;
      words += term.count;
    }
  }
  if (sum.empty()) return {};
  double squares = 0;
  for (const auto& [word, weight] : sum) squares += weight * weight;
  // The mean cosine of unit vectors with their centroid is the centroid's length.
  return {static_cast<double>(sum.size()) / words, std::max(0.0, 1 - std::sqrt(squares) / vectors)};
}

void add_word_figures(std::span<const Example> examples, DataStats& stats) {
  const std::vector<Bag> bags = bags_of(examples);
  std::map<std::string_view, std::vector<const Bag*>> groups;
  for (std::size_t i = 0; i < bags.size(); ++i) {
    for (const Term& term : bags[i]) stats.words_per_example += term.count;
    for (const std::string& intent : examples[i].intents) groups[intent].push_back(&bags[i]);
    if (stats.intents.empty()) groups[""].push_back(&bags[i]);
  }
  stats.words_per_example /= static_cast<double>(bags.size());
  double total = 0;
  for (const auto& [intent, group] : groups) {
    const auto count = static_cast<double>(group.size());
    const Variety variety = variety_of(group);
    stats.ttr += count * variety.ttr;
    stats.semantic_diversity += count * variety.distance;
    total += count;
  }
  stats.ttr /= total;
  stats.semantic_diversity /= total;
}

}  // namespace

std::vector<Conflict> find_conflicts(std::span<const Example> examples) {
  return find_repeats(examples).conflicts;
}

std::string describe(const Conflict& conflict) {
  const auto names = [](const Conflict::Side& side) {
    return side.intents.empty() ? "no intent" : fmt::format("{}", fmt::join(side.intents, "+"));
  };
  return fmt::format("{}: {} has {} here, but {} at {}", conflict.second.place,
                     excerpt(conflict.text), names(conflict.second), names(conflict.first),
                     conflict.first.place);
}

DataStats stats_of(const Dataset& data) {
  Repeats repeats = find_repeats(data.examples);
  DataStats stats{.examples = data.examples.size(),
                  .duplicates = repeats.duplicates,
                  .conflicts = std::move(repeats.conflicts),
                  .synonyms = data.hints.synonyms.size(),
                  .lists = data.hints.lists.size(),
                  .patterns = data.hints.patterns.size()};
  for (const Hints::List& list : data.hints.lists) stats.list_entries += list.entries.size();
  if (data.examples.empty()) return stats;
  for (const Example& example : data.examples) {
    for (const std::string& intent : example.intents) ++stats.intents[intent];
    for (const Span& span : example.spans) ++stats.slots[span.label];
    for (const Span& span : example.frame) ++stats.slots[span.label];
    stats.intents_per_example += static_cast<double>(example.intents.size());
  }
  stats.intents_per_example /= static_cast<double>(stats.examples);
  add_word_figures(data.examples, stats);
  return stats;
}

double semantic_diversity(std::span<const Example> examples, std::span<const float> vectors) {
  if (examples.empty()) return 0;
  const std::size_t width = vectors.size() / examples.size();
  const bool has_intents = !labels_of(examples).intents.empty();
  std::map<std::string, std::valarray<float>> sums;
  double count = 0;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    for (const std::string& intent :
         has_intents ? examples[i].intents : std::vector<std::string>(1)) {
      sums.try_emplace(intent, width).first->second += std::valarray(&vectors[i * width], width);
      ++count;
    }
  }
  double lengths = 0;
  for (const auto& [intent, sum] : sums) lengths += std::sqrt((sum * sum).sum());
  return std::max(0.0, 1 - lengths / count);
}

std::vector<Figure> figures_of(const DataStats& stats) {
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  return {{"intents_per_example", stats.intents_per_example},
          {"words_per_example", stats.words_per_example},
          {"ttr", stats.ttr},
          {"semantic_diversity", stats.semantic_diversity},
          {"synonyms", real(stats.synonyms)},
          {"lists", real(stats.lists)},
          {"list_entries", real(stats.list_entries)},
          {"patterns", real(stats.patterns)},
          {"duplicates", real(stats.duplicates)}};
}

}  // namespace reel
