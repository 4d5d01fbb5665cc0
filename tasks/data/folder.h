#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "data/text_file.h"

namespace reel {

/// Sorted, so that the examples' order does not depend on the file system.
std::vector<std::filesystem::path> sorted_entries(const std::filesystem::path& folder);

/// Reads a file, or the text files in a folder and its subfolders, in sorted order. `options.warn`
/// hears of the rest: what is hidden or binary, pipes and devices, and links to folders.
void for_each_text_file(const std::filesystem::path& path, const ReadOptions& options,
                        const std::function<void(const TextFile&)>& visit);

/// Whether a name marks dev or test data. Goes by whole words: `eng.testa` and `atis_dev.txt` are
/// held out, `devices.txt` is not.
bool is_held_out(const std::filesystem::path& entry);

/// Throws if the name of one of a folder's entries marks it as dev or test data, which must never
/// be trained on unasked.
void refuse_splits(const std::filesystem::path& folder,
                   std::span<const std::filesystem::path> entries);

}  // namespace reel
