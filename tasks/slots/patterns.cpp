#include "slots/patterns.h"

#include <re2/re2.h>
#include <reel/kernels/error.h>

namespace reel {

void Patterns::add(const std::string& name, const std::string& regex) {
  // A few bytes can compile to a megabyte. A usual regex has tens of instructions.
  constexpr int kMostPatterns = 10'000, kMostInstructions = 2'000'000;
  if (std::ssize(list_) == kMostPatterns)
    throw Error("the regex {} is over the limit of {} regexes", name, kMostPatterns);
  auto compiled = std::make_shared<const RE2>(regex, RE2::Quiet);
  if (!compiled->ok()) throw Error("RE2 cannot read the regex {}: {}", name, compiled->error());
  int instructions = compiled->ProgramSize();
  for (const auto& earlier : compiled_) instructions += earlier->ProgramSize();
  if (instructions > kMostInstructions)
    throw Error("with {}, the regexes compile to over {} instructions", name, kMostInstructions);
  list_.emplace_back(name, regex);
  compiled_.push_back(std::move(compiled));
}

void Patterns::find(std::string_view text, std::span<const Token> tokens,
                    std::vector<TokenSpan>& found) const {
  const auto start_of = [&](int i) {
    return static_cast<std::size_t>(tokens[i].text.data() - text.data());
  };
  const re2::StringPiece whole(text.data(), text.size());
  for (std::size_t i = 0; i < list_.size(); ++i) {
    re2::StringPiece match;
    for (int next = 0;
         next < std::ssize(tokens) &&
         compiled_[i]->Match(whole, start_of(next), text.size(), RE2::UNANCHORED, &match, 1);) {
      const auto begin = static_cast<std::size_t>(match.data() - text.data());
      const int from = next;
      while (next < std::ssize(tokens) && start_of(next) + tokens[next].text.size() <= begin)
        ++next;
      const int first = next;
      while (next < std::ssize(tokens) && start_of(next) < begin + match.size()) ++next;
      if (next > first && !match.empty()) found.push_back({first, next, mark_of(list_[i].first)});
      if (next == from) ++next;  // an empty match
    }
  }
}

}  // namespace reel
