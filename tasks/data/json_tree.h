#pragma once

#include "data/tree.h"

namespace reel {

/// The values at the top of a file: one for JSON, one a line for JSON Lines. The file keeps them,
/// so it is parsed once however many formats ask. Throws on bad syntax.
std::span<const TreeNode> json_values(const TextFile& file);

/// The first of them, or a null node if the file does not even start like JSON.
const TreeNode& sniff_json(const TextFile& file);

/// The items of a file's one array, or else its values.
std::span<const TreeNode> json_records(const TextFile& file);

/// Takes one value off the front of `text`, which stands on that line of the file.
TreeNode take_json(std::string_view& text, const TextFile& file, int line);

std::string compact_json(const TreeNode& node);
std::string json_string(std::string_view text);

/// Values that are JSON already, as an array with one a line, whose brackets are `indent` deep.
std::string json_lines_array(std::span<const std::string> values, int indent);

}  // namespace reel
