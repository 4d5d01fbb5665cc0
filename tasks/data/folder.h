#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace reel {

/// Sorted, so that the examples' order does not depend on the file system.
std::vector<std::filesystem::path> sorted_entries(const std::filesystem::path& folder);

/// The ordinary files in a folder and its subfolders, sorted. `warn`, if set, hears of the rest:
/// what is hidden, pipes and devices, and links to folders.
std::vector<std::filesystem::path> files_under(const std::filesystem::path& folder,
                                               const std::function<void(const std::string&)>& warn);

/// Throws if the name of one of a folder's entries marks it as dev or test data, which must never
/// be trained on unasked.
void refuse_splits(const std::filesystem::path& folder,
                   std::span<const std::filesystem::path> entries);

}  // namespace reel
