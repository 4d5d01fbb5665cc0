// Confidences and the point of falling back are fitted on answers to unseen examples. The linear
// model is quick enough to cross-validate. The network gives such answers only if there is dev
// data.

#include "nlu/fit_decision.h"

#include <reel/tasks/data/folds.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <map>
#include <ranges>

namespace reel {
namespace {

constexpr std::size_t kEnoughToFit = 100;

std::vector<LabelledText> labelled(const Lexicon& lexicon, std::span<const Example> examples) {
  std::vector<LabelledText> texts;
  for (const Example& example : examples) {
    if (lexicon.is_classified(example))
      texts.push_back({example.text, lexicon.intents_of(example)});
  }
  return texts;
}

struct Unseen {
  std::vector<BlindVotes> trials;
  std::vector<Example> examples;  // of each trial
};

/// The linear model's votes on as many folds as give enough of them. A text that it had learned, or
/// that came twice, would say nothing of new ones.
Unseen unseen_trials(std::span<const Example> examples, const Lexicon& lexicon,
                     std::uint64_t seed) {
  constexpr Index kFolds = 5, kEnough = 1500, kMost = 4000;
  const auto count = static_cast<int>(std::max(kFolds, std::ssize(examples) / kMost));
  const std::vector<int> folds = deal_into_folds(examples, count, seed);
  Unseen found;
  for (int own = 0; own < std::min<Index>(count, kFolds) && std::ssize(found.trials) < kEnough;
       ++own) {
    std::vector<LabelledText> rest;
    std::map<std::string, const Example*> unseen;
    for (std::size_t i = 0; i < examples.size(); ++i) {
      if (!lexicon.is_classified(examples[i])) continue;
      if (folds[i] == own)
        unseen.emplace(fold(examples[i].text), &examples[i]);
      else
        rest.push_back({examples[i].text, lexicon.intents_of(examples[i])});
    }
    const LinearIntents model =
        LinearIntents::learn(rest, lexicon.intents, lexicon.multi_label, seed);
    for (const auto& [text, example] : unseen) {
      BlindVotes& trial = found.trials.emplace_back();
      trial.votes.linear = model.margins(tokenize(text, Splitting::words));
      trial.intents = lexicon.intents_of(*example);
      found.examples.push_back(*example);
    }
  }
  return found;
}

/// The linear model's own blend, with the share of the vote that a network has tended to earn from
/// so many examples. The two together are surer than either, which the scale makes up for.
Blend with_network(const Blend& own, std::size_t examples, bool multi_label) {
  const double root = std::sqrt(static_cast<double>(examples));
  const double ratio = std::clamp(multi_label ? 0.003 * root - 0.06 : 0.004 * root, 0.0, 0.4);
  const double scale = 1 / (1 + 3 * ratio);
  return {scale * own.linear, scale * own.linear * ratio, scale * own.shift};
}

/// The best margin that all but `share` of the right answers reach.
double floor_of(std::span<const BlindVotes> trials, double share) {
  std::vector<float> margins;
  for (const auto& [votes, intents] : trials) {
    const auto best = std::ranges::max_element(votes.linear);
    if (best - votes.linear.begin() == intents.front()) margins.push_back(*best);
  }
  return floor_below(std::move(margins), share);
}

/// The same beside a pretrained encoder. One vector blurs the several intents of a text, which
/// single words often mark, so the linear model then keeps the larger say.
Blend with_pretrained(const Blend& own, bool multi_label) {
  const double share = multi_label ? 0.85 : 0.2;
  return {share * own.linear, multi_label ? 1 - share : 1, share * own.shift};
}

std::vector<LabelledVector> vectors_of(const Lexicon& lexicon, std::span<const Example> examples,
                                       const VectorCache& cache) {
  std::vector<LabelledVector> all;
  for (const Example& example : examples) {
    if (!example.intents.empty())
      all.push_back({cache[example.text].text, lexicon.intents_of(example)});
  }
  return all;
}

/// Has a text fall back by its distance from the centres of `learned`, judged by `unseen` texts.
/// With `among`, those are some of the learned, and each is left out of its own centre.
void fit_centres(Decision& decision, const Lexicon& lexicon, const VectorCache& cache,
                 std::span<const Example> learned, const Unseen& unseen, bool among, double share) {
  decision.centres = Centres(vectors_of(lexicon, learned, cache), lexicon.intents.size());
  std::vector<float> levels;
  for (const auto& [trial, example] : std::views::zip(unseen.trials, unseen.examples)) {
    if (example.intents.front() == kOutOfScope) continue;
    const LabelledVector own{cache[example.text].text, among ? trial.intents : std::vector<int>()};
    levels.push_back(
        std::ranges::max(topic_levels(decision.centres.cosines(own), trial.votes.linear)));
  }
  decision.floor = std::min(floor_below(std::move(levels), share), highest_cosine_floor(share));
}

/// Examples that were made from templates foresee each other far better than they do real text. So
/// the floor stays within reach of the margin that a text with no clue gets.
double highest_floor(int intents, double share) {
  const double clueless = 2.0 / intents - 1;
  return 0.3 + 0.6 * clueless + 5 * std::max(0.0, share - 0.01);
}

/// As with parts of speech, where a doubtful tag is better than none.
bool tags_every_word(std::span<const Example> examples) {
  return std::ranges::all_of(examples, [](const Example& example) {
    return !example.tagged ||
           std::ranges::count(
               spans_to_tags(tokenize(example.text, Splitting::white_space), example.spans), "O") ==
               0;
  });
}

/// A tagger is the more overconfident, the fewer spans it has seen.
Calibration usual_slot_calibration(std::span<const Example> examples) {
  constexpr double kMany = 10'000;
  double spans = 1;
  for (const Example& example : examples) spans += static_cast<double>(example.spans.size());
  return {0.6, -0.2 + 0.2 * std::log(std::min(1.0, spans / kMany))};
}

Calibration slot_calibration(const HeldOut& held, const Calibration& usual) {
  std::vector<Forecast> forecasts;
  for (std::size_t i = 0; i < held.examples.size(); ++i) {
    const Example& example = held.examples[i];
    if (!example.tagged) continue;
    for (const Entity& entity : held.readings[i].entities) {
      forecasts.push_back({bounded_log_odds(entity.confidence),
                           std::ranges::any_of(example.spans, [&](const Span& span) {
                             return same_slot(span, entity.span);
                           })});
    }
  }
  const auto wrong = std::ranges::count(forecasts, false, &Forecast::came);
  if (forecasts.size() < kEnoughToFit || wrong < 10) return usual;
  const Calibration fitted = Calibration::fit(forecasts);
  return fitted.scale > 0 ? fitted : usual;
}

/// Both models' votes on the examples that have a known intent. `linear` may be absent.
Unseen trials_of(const Lexicon& lexicon, const HeldOut& held,
                 const std::optional<LinearIntents>& linear) {
  Unseen found;
  for (std::size_t i = 0; i < held.examples.size(); ++i) {
    const Example& example = held.examples[i];
    std::vector<int> intents = lexicon.intents_of(example);
    if (lexicon.multi_label ? !lexicon.is_classified(example) : intents.size() != 1) continue;
    found.examples.push_back(example);
    BlindVotes& trial = found.trials.emplace_back();
    trial.intents = std::move(intents);
    trial.votes.network = held.readings[i].intents;
    if (linear) trial.votes.linear = linear->margins(tokenize(example.text, Splitting::words));
  }
  return found;
}

}  // namespace

Decision fit_decision(const Lexicon& lexicon, const Settings& settings,
                      std::span<const Example> train, const HeldOut& held,
                      std::span<const Example> all, const std::optional<VectorCache>& vectors) {
  Decision decision{.threshold = settings.threshold,
                    .slots = slot_calibration(held, usual_slot_calibration(all)),
                    .least_span = tags_every_word(all) ? 0 : 0.2};
  if (!lexicon.has_intents()) return decision;
  const bool multi_label = lexicon.multi_label;
  const std::uint64_t seed = settings.training.seed;
  const auto learn = [&](std::span<const Example> examples) {
    return LinearIntents::learn(labelled(lexicon, examples), lexicon.intents, multi_label, seed);
  };

  const bool has_floor = !multi_label && lexicon.intents.size() > 1;
  const bool has_centres = has_floor && vectors && settings.architecture.linear;

  if (settings.architecture.linear) {
    const Unseen alone = unseen_trials(all, lexicon, seed);
    const Blend own = Blend::fit(alone.trials, multi_label, {.linear = 4, .network = 0});
    decision.blend =
        vectors ? with_pretrained(own, multi_label) : with_network(own, all.size(), multi_label);
    if (has_centres && !settings.fine_tune) {
      fit_centres(decision, lexicon, *vectors, all, alone, true, settings.fallback);
    } else if (has_floor) {
      decision.floor = std::min(floor_of(alone.trials, settings.fallback),
                                highest_floor(lexicon.intents.size(), settings.fallback));
    }
  }
  if (held.examples.size() >= kEnoughToFit) {
    if (settings.architecture.linear) decision.linear = learn(train);
    const Unseen both = trials_of(lexicon, held, decision.linear);
    decision.blend = Blend::fit(both.trials, multi_label, decision.blend);
    // Fine-tuning drew the examples close, so only others can tell how far a text may be.
    if (has_centres && settings.fine_tune)
      fit_centres(decision, lexicon, *vectors, train, both, false, settings.fallback);
  }
  if (settings.architecture.linear && (!decision.linear || all.size() > train.size()))
    decision.linear = learn(all);
  return decision;
}

}  // namespace reel
