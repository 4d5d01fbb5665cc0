#include "intent/linear_intents.h"

#include <reel/kernels/error.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace reel {
namespace {

// These bound training's memory.
constexpr Index kMostWeights = 40'000'000, kMostTerms = 1'000'000, kMostEntries = 30'000'000;

/// "cardArrival", "card_arrival" and "faq/card-arrival" are words. A number or a lone letter, as in
/// "intent_7", says nothing of its examples.
std::string words_of_name(std::string_view name) {
  std::string spaced;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool hump =
        i > 0 && name[i - 1] >= 'a' && name[i - 1] <= 'z' && name[i] >= 'A' && name[i] <= 'Z';
    spaced.append(hump ? 1 : 0, ' ') += name[i];
  }
  std::string words;
  for (const Token& token : tokenize(spaced, Splitting::words)) {
    const bool is_number = token.text.front() >= '0' && token.text.front() <= '9';
    if (token.text.size() > 1 && !is_number) words.append(token.text) += ' ';
  }
  return words;
}

/// Of very large data, a random part, in which a rare intent still has its examples.
void add_sample(std::span<const LabelledText> examples, int intents, std::mt19937_64& random,
                std::vector<LabelledText>& to) {
  constexpr Index kTermsAByte = 5, kLeastOfAnIntent = 50;
  Index entries = 1;
  std::vector<Index> counts(intents);
  for (const LabelledText& example : examples) {
    entries += kTermsAByte * std::ssize(example.text);
    for (const int intent : example.intents) ++counts[intent];
  }
  const auto wins = [&](Index part, Index whole) {
    return static_cast<Index>(random() % whole) < part;
  };
  for (const LabelledText& example : examples) {
    const auto is_needed = [&](int intent) { return wins(kLeastOfAnIntent, counts[intent]); };
    if (wins(kMostEntries, entries) || std::ranges::any_of(example.intents, is_needed))
      to.push_back(example);
  }
}

/// [terms, intents] how freely each weight may grow. A term that goes with an intent, as a keyword
/// does, then need not share the work with the many that came along by chance.
std::vector<float> emphasis_of(std::span<const std::vector<Term>> vectors,
                               std::span<const LabelledText> examples, Index terms, Index intents) {
  constexpr float kMost = 20, kDoubt = 3;
  std::vector<float> both(terms * intents);
  std::vector<float> of_term(terms);
  std::vector<float> of_intent(intents);
  for (std::size_t i = 0; i < examples.size(); ++i) {
    for (const Term& term : vectors[i]) ++of_term[term.id];
    for (const int intent : examples[i].intents) {
      ++of_intent[intent];
      for (const Term& term : vectors[i]) ++both[term.id * intents + intent];
    }
  }
  // The square of their correlation, shrunk where the counts are small.
  const auto all = static_cast<float>(examples.size());
  for (Index id = 0; id < terms; ++id) {
    for (Index c = 0; c < intents; ++c) {
      float& cell = both[id * intents + c];
      const float excess = std::max(0.0F, cell - of_term[id] * of_intent[c] / all);
      cell = 1 + kMost * excess * excess / ((of_term[id] + kDoubt) * (of_intent[c] + kDoubt));
    }
  }
  return both;
}

/// The squared hinge loss, by coordinate descent in the dual (Hsieh et al., 2008). The weights are
/// a sum of the examples' vectors, each times its own coefficient for each intent. A visit to an
/// example sets those to their best. It has no rate to tune, and most coefficients stay zero.
class Descent {
 public:
  /// `emphases` may be empty, for all ones.
  Descent(Index terms, int intents, std::vector<float> emphases)
      : weights(terms * intents),
        emphasis_(std::move(emphases)),
        intents_(intents),
        margins_(intents),
        own_(intents) {}

  /// `x` ends with the bias's term. Returns the largest change of a coefficient.
  float visit(std::span<const Term> x, std::span<const int> labels,
              std::vector<Term>& coefficients) {
    constexpr float kSoftness = 0.5F;  // 1 / 2C
    std::ranges::fill(margins_, 0.0F);
    for (const auto& [id, value] : x) {
      const float* row = &weights[id * intents_];
      for (Index c = 0; c < intents_; ++c) margins_[c] += value * row[c];
    }
    std::ranges::fill(own_, 0.0F);
    for (const auto& [c, coefficient] : coefficients) own_[c] = coefficient;
    coefficients.clear();
    float largest = 0;
    for (int c = 0; c < intents_; ++c) {
      const float sign = std::ranges::contains(labels, c) ? 1 : -1;
      if (own_[c] == 0 && sign * margins_[c] >= 1) continue;
      float curvature = kSoftness;
      for (const auto& [id, value] : x) curvature += value * value * emphasis(id, c);
      const float wanted = own_[c] + (sign - margins_[c] - kSoftness * own_[c]) / curvature;
      const float best = sign * wanted > 0 ? wanted : 0;
      if (best != 0) coefficients.push_back({c, best});
      if (best == own_[c]) continue;
      for (const auto& [id, value] : x)
        weights[id * intents_ + c] += (best - own_[c]) * value * emphasis(id, c);
      largest = std::max(largest, std::abs(best - own_[c]));
    }
    return largest;
  }

  std::vector<float> weights;  // [terms, intents]

 private:
  float emphasis(Index id, Index c) const {
    return emphasis_.empty() ? 1 : emphasis_[id * intents_ + c];
  }

  std::vector<float> emphasis_;  // the same
  Index intents_;
  std::vector<float> margins_, own_;
};

}  // namespace

LinearIntents LinearIntents::learn(std::span<const LabelledText> examples,
                                   const Vocabulary& intents, bool multi_label,
                                   std::uint64_t seed) {
  constexpr int kMostPasses = 10;
  constexpr float kSettled = 0.02F;
  constexpr float kNegligible = 0.01F;
  std::mt19937_64 random(seed);
  std::vector<std::string> names(intents.size());
  std::vector<LabelledText> all;
  for (int intent = 0; intent < intents.size(); ++intent) {
    names[intent] = words_of_name(intents[intent]);
    if (!names[intent].empty()) all.push_back({names[intent], {intent}});
  }
  add_sample(examples, intents.size(), random, all);

  std::vector<std::string_view> texts(all.size());
  std::ranges::transform(all, texts.begin(), &LabelledText::text);
  LinearIntents model{multi_label,
                      TermIndex::learn(texts, std::min(kMostTerms, kMostWeights / intents.size()))};
  const auto bias = static_cast<int>(model.terms.size());
  std::vector<std::vector<Term>> vectors;
  vectors.reserve(all.size());
  for (const std::string_view text : texts) {
    std::vector<Term>& x =
        vectors.emplace_back(model.terms.weigh(tokenize(text, Splitting::words), !multi_label));
    x.push_back({bias, 1});
    x.shrink_to_fit();
  }

  Descent descent(
      bias + 1, intents.size(),
      multi_label ? emphasis_of(vectors, all, bias + 1, intents.size()) : std::vector<float>());
  std::vector<std::vector<Term>> coefficients(all.size());
  std::vector<int> order(all.size());
  std::ranges::iota(order, 0);
  float change = kSettled;
  for (int pass = 0; pass < kMostPasses && change >= kSettled; ++pass) {
    std::ranges::shuffle(order, random);
    change = 0;
    for (const int i : order)
      change = std::max(change, descent.visit(vectors[i], all[i].intents, coefficients[i]));
  }

  model.biases.assign(descent.weights.end() - intents.size(), descent.weights.end());
  model.starts = {0};
  for (Index id = 0; id < bias; ++id) {
    for (int intent = 0; intent < intents.size(); ++intent) {
      const float weight = descent.weights[id * intents.size() + intent];
      if (std::abs(weight) < kNegligible) continue;
      model.intents.push_back(intent);
      model.weights.push_back(weight);
    }
    model.starts.push_back(static_cast<int>(model.weights.size()));
  }
  return model;
}

std::vector<float> LinearIntents::margins(std::span<const Token> tokens) const {
  std::vector<float> sums = biases;
  const std::vector<Term> found = terms.weigh(tokens, !multi_label);
  for (const Term& term : found) {
    __builtin_prefetch(intents.data() + starts[term.id]);
    __builtin_prefetch(weights.data() + starts[term.id]);
  }
  for (const auto& [id, value] : found) {
    for (int at = starts[id]; at < starts[id + 1]; ++at) sums[intents[at]] += value * weights[at];
  }
  return sums;
}

void LinearIntents::check(int intent_count) const {
  const auto is_intent = [&](int intent) { return intent >= 0 && intent < intent_count; };
  const auto is_sane = [](float weight) { return std::abs(weight) < 1e6F; };
  const bool sound = std::ssize(biases) == intent_count && std::ssize(starts) == terms.size() + 1 &&
                     starts.front() == 0 && std::ranges::is_sorted(starts) &&
                     starts.back() == std::ssize(weights) && intents.size() == weights.size() &&
                     std::ranges::all_of(intents, is_intent) &&
                     std::ranges::all_of(weights, is_sane) && std::ranges::all_of(biases, is_sane);
  if (!sound) throw Error("its linear model is damaged");
}

}  // namespace reel
