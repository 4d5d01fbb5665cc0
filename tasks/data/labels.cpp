#include "data/labels.h"

#include <algorithm>

#include "data/contents.h"
#include "data/lines.h"
#include "text/utf8.h"

namespace reel {
namespace {

bool is_between(std::string_view text, char first, char last) {
  return text.size() >= 2 && text.starts_with(first) && text.ends_with(last);
}

std::string_view inside(std::string_view text) { return trim(text.substr(1, text.size() - 2)); }

void split_into(std::string_view label, std::string_view joiners, std::vector<std::string>& names) {
  label = trim(label);
  if (label.empty()) return;
  if (joiners.empty()) {
    names.emplace_back(label);
    return;
  }
  const char joiner = joiners.front();
  std::vector<std::string_view> parts = {label};
  const bool is_sign = joiner == '+' || joiner == '#';
  if (!is_sign || (!label.starts_with(joiner) && !label.ends_with(joiner))) {
    split_fields(label, joiners.substr(0, 1), parts);
  }
  for (const std::string_view part : parts) split_into(part, joiners.substr(1), names);
}

}  // namespace

std::vector<std::string> split_label(std::string_view label, std::string_view joiners) {
  std::vector<std::string> names;
  if (joiners.contains(',') && is_between(label, '[', ']')) {
    split_into(inside(label), ",", names);
    for (std::string& name : names) {
      if (is_between(name, '\'', '\'') || is_between(name, '"', '"')) {
        name = std::string(inside(name));
      }
    }
    std::erase(names, "");
  } else {
    split_into(label, joiners, names);
  }
  remove_repeats(names);
  return names;
}

}  // namespace reel
