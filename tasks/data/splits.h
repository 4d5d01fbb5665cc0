#pragma once

#include "data/contents.h"
#include "data/text_file.h"

namespace reel {

/// Whether `name` is train, dev or test, in one of their spellings.
bool is_split_name(std::string_view name);

/// Keeps the examples of the split that the options ask for.
void choose_split(Contents& contents, const TextFile& file, const ReadOptions& options);

}  // namespace reel
