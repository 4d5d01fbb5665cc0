#pragma once

// Checks that a file about to be written would replace nothing that the user needs.

#include <filesystem>
#include <string_view>
#include <vector>

namespace reel {

/// Whether two paths name one file, which need not exist yet.
bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// Throws if an output is one of the inputs. Empty paths do not count.
void refuse_to_replace(const std::vector<std::filesystem::path>& inputs,
                       const std::vector<std::filesystem::path>& outputs);

/// `-o *.conll`, with the model's name forgotten, must not cost the user their first file.
/// So a file is replaced only if it has `mark` at `offset`, as an earlier one of its `kind` has.
void refuse_unless_like(const std::filesystem::path& output, std::string_view kind,
                        std::size_t offset, std::string_view mark);

/// Throws if there is a file there already, and it is no model.
void refuse_unless_model(const std::filesystem::path& output);

}  // namespace reel
