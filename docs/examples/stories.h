#pragma once

// A made-up language in which words agree from far apart, as no trigram can see: a sentence keeps
// to one trade, and its verbs and pronouns to one number.

#include <array>
#include <random>
#include <string>

namespace stories {

inline std::string sentence(std::mt19937& random) {
  using Words = std::array<const char*, 4>;
  struct Trade {
    std::string worker;
    Words things;
  };
  const std::array<Trade, 4> trades = {{{"baker", {"bread", "cake", "oven", "flour"}},
                                        {"sailor", {"boat", "rope", "anchor", "sail"}},
                                        {"farmer", {"plough", "barn", "wheat", "cow"}},
                                        {"painter", {"brush", "canvas", "easel", "frame"}}}};
  const auto any = [&](const Words& words) { return std::string(words[random() % words.size()]); };
  const Trade& trade = trades[random() % trades.size()];
  const bool many = random() % 2 == 0;
  const auto deed = [&] {
    std::string text = any({"clean", "sell", "want", "find"}) + (many ? " the " : "s the ");
    text += any({"old", "new", "small", "best"}) + " ";
    return text + any(trade.things);
  };
  std::string text = "the " + trade.worker + (many ? "s " : " ");
  text += deed();
  for (auto more = random() % 2; more < 3; ++more) {
    text += " and " + any({"then", "later", "soon", "today"}) + (many ? " they " : " she ");
    text += deed();
  }
  return text;
}

/// A sentence a line, and a blank line after each document.
inline std::string corpus(int documents, int sentences_in_each) {
  std::mt19937 random(1);
  std::string text;
  for (int i = 1; i <= documents * sentences_in_each; ++i) {
    text += sentence(random) + (i % sentences_in_each == 0 ? "\n\n" : "\n");
  }
  return text;
}

}  // namespace stories
