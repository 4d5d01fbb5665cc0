#pragma once

#include "data/contents.h"
#include "data/tree.h"

// The example of Rasa's JSON, which JSON Lines and `reel predict` share.

namespace reel {

/// What an object says of a span, apart from where it is.
Span span_from(const TreeNode& entity);

/// Sets the span's offsets. Throws unless they lie within `text`.
void place_span(Span& span, const TreeNode& start, const TreeNode& end, std::string_view text);

/// From a name, an object with a `name`, a list of either, or null.
void read_intents(const TreeNode& label, Example& example);

/// Those without offsets go to its frame.
void read_entities(const TreeNode& entities, Example& example);

void read_now(const TreeNode& now, Example& example);

/// The members `"entity": ...` and, where the span has them, role, group and value.
std::string span_members(const Span& span);

std::string json_strings(std::span<const std::string> texts);

/// One line, with no line end.
std::string example_json(const Example& example);

}  // namespace reel
