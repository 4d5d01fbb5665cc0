#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace reel {

// What tables call their columns, and JSON Lines its keys.
using ColumnNames = std::vector<std::string_view>;
inline ColumnNames text_names() { return {"text", "utterance", "sentence", "query"}; }
inline ColumnNames label_names() { return {"intents", "intent", "labels", "label", "category"}; }
inline ColumnNames split_names() { return {"split", "partition"}; }

/// The distinct intents in a label such as `a+b`. A sign at an end, as in `c++`, joins nothing.
/// Where a comma may join them, so may the brackets and quotes of `['a', 'b']`.
std::vector<std::string> split_label(std::string_view label, std::string_view joiners);

}  // namespace reel
