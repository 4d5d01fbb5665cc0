#pragma once

#include "data/tree.h"

namespace reel {

/// A file's documents, with aliases expanded. Every scalar is a string, so `yes` stays a word.
std::vector<TreeNode> yaml_documents(const TextFile& file);

}  // namespace reel
