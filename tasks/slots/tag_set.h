#pragma once

#include <reel/tasks/data/tags.h>
#include <reel/tasks/text/vocabulary.h>

#include <span>
#include <string>
#include <vector>

namespace reel {

/// A model's BIO tags, by number: "B-city" begins a city, "I-city" goes on with one, and "O",
/// which is always number 0, is outside any slot.
class TagSet {
 public:
  static constexpr int kOutside = 0;

  /// Throws unless they are such tags, with "O" first.
  explicit TagSet(std::vector<std::string> names = {"O"});

  const Vocabulary& names() const { return names_; }
  int size() const { return names_.size(); }
  std::vector<std::string> slot_types() const;

  bool begins(int tag) const { return names_[tag].front() == 'B'; }
  bool continues(int tag) const { return names_[tag].front() == 'I'; }

  /// "I-x" may follow only "B-x" or "I-x". This is a Crf::Rule.
  bool may_follow(int from, int to) const;

  /// The tags of these tokens. What the set cannot express becomes "O".
  std::vector<int> encode(std::span<const Token> tokens, std::span<const Span> spans) const;
  std::vector<TokenSpan> decode(std::span<const int> tags) const;

 private:
  std::string_view type_of(int tag) const { return std::string_view(names_[tag]).substr(2); }

  Vocabulary names_;
};

}  // namespace reel
