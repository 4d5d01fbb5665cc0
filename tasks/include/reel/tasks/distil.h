#pragma once

// Distillation: one model labels texts, for a faster one to learn from.

#include <reel/tasks/data/read.h>
#include <reel/tasks/predictor.h>

namespace reel {

/// An example with no labels for each line.
std::vector<Example> read_unlabelled(std::span<const std::filesystem::path> files,
                                     const ReadOptions& reading = {});

/// Texts to stand in for unlabelled ones. Each is the start of one example and the end of another,
/// with a few words left out.
std::vector<Example> spliced_texts(std::span<const Example> examples, std::uint64_t seed);

/// The texts with the teacher's answers. It leaves out those of `known`, repeats, and those that
/// the teacher falls back on.
std::vector<Example> label_texts(TextPredictor& teacher, std::vector<Example> texts,
                                 std::span<const Example> known);

}  // namespace reel
