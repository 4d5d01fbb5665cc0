// What is known before EM, from which words and values come together.

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "frames/soft_counts.h"
#include "frames/utterances.h"

namespace reel::frames {
namespace {

/// How many utterances have some property, and how many of those have a given word.
struct Share {
  double with, of;

  Share operator-(Share part) const { return {with - part.with, of - part.of}; }
  double smoothed(double otherwise) const { return (with + 3 * otherwise) / (of + 3); }
};

/// The utterances that a filler is compared with.
struct Peers {
  Key intent, intent_and_value, slot, slot_and_value;

  Peers(const Utterance& own, const Filler& filler)
      : intent(key_of(0, own.intent)),
        intent_and_value(key_of(1, own.intent, filler.slot, filler.value)),
        slot(key_of(2, filler.slot)),
        slot_and_value(key_of(3, filler.slot, filler.value)) {}
};

class Presence {
 public:
  explicit Presence(std::span<const Utterance> utterances) {
    for (const Utterance& own : utterances) {
      std::set<Key> properties = {Peers(own, {}).intent};
      for (const Filler& filler : own.fillers) {
        const Peers peers(own, filler);
        properties.insert({peers.intent_and_value, peers.slot, peers.slot_and_value});
      }
      const std::set<int> words(std::from_range, own.words);
      for (const Key property : properties) {
        ++counts_[property];
        for (const int word : words) ++counts_[key_of(property, word)];
      }
    }
  }

  double utterances(Key property) const { return counts_.at(property); }
  Share operator()(Key property, int word) const {
    return {counts_.at(key_of(property, word)), counts_.at(property)};
  }

 private:
  std::unordered_map<Key, double> counts_;
};

/// EM alone would take "to boston" for the value, as "to" never fails to come with it. But "to"
/// comes as often with the slot's other values, so the value explains none of its uses.
double affinity_of(const Presence& presence, const Peers& peers, int word) {
  constexpr double kStrength = 8, kCostOfAWord = 1.5, kLeastExplained = 0.05;
  const Share own = presence(peers.slot_and_value, word);
  const Share in_intent = presence(peers.intent, word) - presence(peers.intent_and_value, word);
  const double elsewhere = (presence(peers.slot, word) - own).smoothed(in_intent.smoothed(0));
  const double explained = std::max(kLeastExplained, 1 - elsewhere * own.of / own.with);
  const double trust =
      1 - 0.5 / own.of;  // a rare value is often a title, with "the" and "of" in it
  return trust * (kStrength * std::log(explained) - kCostOfAWord);
}

/// Whether the intent's other utterances rule out that the word has nothing to do with the value.
bool is_linked(const Presence& presence, const Peers& peers, int word) {
  constexpr double kSurprise = 4;  // nats
  const Share all = presence(peers.intent, word) - Share{1, 1};
  const Share own = presence(peers.intent_and_value, word) - Share{1, 1};
  if (own.with == 0) return false;
  const double expected = all.with * own.of / all.of;
  const auto term = [](double seen, double due) {
    return seen > 0 ? seen * std::log(seen / due) : 0;
  };
  return own.with > expected &&
         term(own.with, expected) + term(all.with - own.with, all.with - expected) > kSurprise;
}

/// "italian" is like "Italy", and "nyc" like "New York".
bool is_like(std::string_view word, std::span<const Token> value) {
  constexpr std::size_t kStem = 4;
  std::string initials;
  for (const Token& own : value) {
    if (!is_run(own.text)) continue;
    if (word.size() > 2 && word.substr(0, kStem) == own.text.substr(0, kStem)) return true;
    initials += own.text.front();
  }
  return initials.size() > 1 && word.starts_with(initials) && word.size() <= initials.size() + 1;
}

}  // namespace

void weigh_words(Corpus& corpus) {
  constexpr double kLikeness = 4, kEnough = 10;  // nats, and utterances in which a link would show
  const Presence presence(corpus.utterances);
  std::vector<Filler*> too_rare;
  std::vector<int> said(
      corpus.slots.size());  // each slot's fillers that are said, less those that are not
  for (Utterance& own : corpus.utterances) {
    for (Filler& filler : own.fillers) {
      bool is_said = !filler.literal.empty();
      const Peers peers(own, filler);
      const std::vector<Token> value = tokenize(corpus.values[filler.value], Splitting::words);
      for (const int word : is_said ? std::span<const int>() : own.words) {
        const bool is_alike = is_like(corpus.words[word], value);
        is_said = is_said || is_alike || is_linked(presence, peers, word);
        filler.affinity.push_back(
            static_cast<float>(affinity_of(presence, peers, word) + (is_alike ? kLikeness : 0)));
      }
      if (is_said) {
        ++said[filler.slot];
      } else if (presence.utterances(peers.intent_and_value) <= kEnough) {
        too_rare.push_back(&filler);
      } else {
        filler.affinity.clear();
        --said[filler.slot];
      }
    }
  }
  for (Filler* own : too_rare) {
    if (said[own->slot] < 0) own->affinity.clear();
  }
}

void weigh_cuts(Corpus& corpus) {
  constexpr double kBond = 5;  // nats, for two that never do
  std::vector<double> alone(corpus.words.size());
  std::unordered_map<Key, double> together;
  for (const Utterance& own : corpus.utterances) {
    for (const int word : own.words) ++alone[word];
    for (const auto [a, b] : own.words | std::views::pairwise) ++together[key_of(0, a, b)];
  }
  for (Utterance& own : corpus.utterances) {
    for (std::size_t i = 1; i < own.words.size(); ++i) {
      const int a = own.words[i - 1], b = own.words[i];
      own.cuts[i] -= static_cast<float>(kBond * together[key_of(0, a, b)] /
                                        (std::max(alone[a], alone[b]) + 3));
    }
  }
}

}  // namespace reel::frames
