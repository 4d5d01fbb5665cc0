#pragma once

#include <reel/tasks/data/tags.h>
#include <reel/tasks/text/vocabulary.h>

#include <map>
#include <span>
#include <string>
#include <vector>

namespace reel {

/// Folded, and joined by spaces.
std::string spelling_of(std::span<const Token> tokens);

/// The slot values that training saw. That "young at heart" has been a playlist, or that "tenino"
/// has never been a country, is hard for a small network to remember and easy to look up.
class KnownValues {
 public:
  /// Each type's values, as `spelling_of` gives them.
  using Lists = std::map<std::string, std::vector<std::string>>;

  KnownValues() = default;
  explicit KnownValues(const Lists& lists);

  void add(std::span<const Token> value, const std::string& type);
  /// One from a list, which is known even to an example that has it.
  void add_listed(std::span<const Token> value, const std::string& type);

  /// Every run of tokens that is a known value, once for each of its types.
  /// A training example gives its `own` values, which then count only if they occur elsewhere too:
  /// the network must learn what to do with a value that is new.
  std::vector<TokenSpan> find(std::span<const Token> tokens,
                              std::span<const TokenSpan> own = {}) const;

  Lists lists() const;

 private:
  void add(std::string_view value, int type_id, int times = 1, bool may_repeat = true);

  /// How often a value had one type. A value's uses are chained, so that it allocates nothing.
  struct Use {
    int type, count;
    int next;  // or kNone
  };

  Vocabulary types_;
  Vocabulary beginnings_;        // every value, and every start of one
  std::vector<int> first_uses_;  // for each of those, or kNone
  std::vector<Use> uses_;
};

}  // namespace reel
