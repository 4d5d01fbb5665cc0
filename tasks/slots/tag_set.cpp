#include "slots/tag_set.h"

#include <reel/kernels/error.h>
#include <reel/kernels/types.h>

#include <set>

#include "slots/slot_label.h"

namespace reel {

TagSet::TagSet(std::vector<std::string> names) : names_(std::move(names)) {
  constexpr int kMostTags = 2'000;  // a CRF's work grows with their square
  if (size() > kMostTags)
    throw Error("there are {} slot tags, and the limit is {}", size(), kMostTags);
  if (names_.size() == 0 || names_[kOutside] != "O") throw Error("the first tag must be O");
  for (int tag = 1; tag < size(); ++tag) {
    const std::string& name = names_[tag];
    if (name.size() < 3 || (!name.starts_with("B-") && !name.starts_with("I-"))) {
      throw Error("tag {} is neither B-type nor I-type", tag);
    }
  }
}

std::vector<std::string> TagSet::slot_types() const {
  std::set<std::string> types;
  for (int tag = 0; tag < size(); ++tag) {
    if (begins(tag)) types.emplace(type_of_label(type_of(tag)));
  }
  return {types.begin(), types.end()};
}

bool TagSet::may_follow(int from, int to) const {
  if (to == kNone || !continues(to)) return true;
  return from != kNone && from != kOutside && type_of(from) == type_of(to);
}

std::vector<int> TagSet::encode(std::span<const Token> tokens, std::span<const Span> spans) const {
  std::vector<int> tags;
  for (const std::string& name : spans_to_tags(tokens, spans)) {
    const int tag = names_.find(name);
    const bool expressible = tag != kNone && may_follow(tags.empty() ? kNone : tags.back(), tag);
    tags.push_back(expressible ? tag : kOutside);
  }
  return tags;
}

std::vector<TokenSpan> TagSet::decode(std::span<const int> tags) const {
  std::vector<std::string> names;
  names.reserve(tags.size());
  for (const int tag : tags) names.push_back(names_[tag]);
  return tags_to_spans(names);
}

}  // namespace reel
