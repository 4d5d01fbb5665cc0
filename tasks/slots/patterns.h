#pragma once

#include <reel/tasks/data/tags.h>

#include <memory>
#include <utility>

namespace re2 {
class RE2;
}

namespace reel {

/// Users' regular expressions. The words that one matches get a mark, as known values do.
class Patterns {
 public:
  /// A name and an expression.
  using List = std::vector<std::pair<std::string, std::string>>;

  /// Throws if RE2 cannot read the expression.
  void add(const std::string& name, const std::string& regex);

  /// Appends the runs of `text`'s tokens that each matches, labelled by `mark_of` its name.
  void find(std::string_view text, std::span<const Token> tokens,
            std::vector<TokenSpan>& found) const;

  static std::string mark_of(const std::string& name) { return '\t' + name; }
  const List& list() const { return list_; }

 private:
  List list_;
  std::vector<std::shared_ptr<const re2::RE2>> compiled_;
};

}  // namespace reel
