#pragma once

#include <reel/tasks/data/read.h>
#include <reel/tasks/predictor.h>

namespace reel {

/// A model's answers to the lines of some files, as examples for a faster one to learn from. It
/// leaves out the texts of `known`, repeats, and those that the teacher falls back on.
std::vector<Example> label_lines(TextPredictor& teacher,
                                 std::span<const std::filesystem::path> files,
                                 std::span<const Example> known, const ReadOptions& reading = {});

}  // namespace reel
