#include "data/labelled.h"

#include <fmt/format.h>

#include <set>

#include "data/limits.h"

namespace reel {

std::string joined_intents(const Example& example) {
  return fmt::format("{}", fmt::join(std::set(std::from_range, example.intents), "+"));
}

std::vector<Token> tokens_of(const Example& example, Splitting splitting) {
  try {
    std::vector<Token> tokens = tokenize(example.text, splitting);
    check_token_count(tokens.size());
    return tokens;
  } catch (const Error& error) {
    throw Error("{}: {}", example.place.empty() ? "an example" : example.place, error.what());
  }
}

}  // namespace reel
