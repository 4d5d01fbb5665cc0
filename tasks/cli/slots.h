#pragma once

// What the commands that read examples do about frames and values.

#include "cli/commands.h"

namespace reel::cli {

/// Puts --slot-type and --date-order among the hints. Throws for a slot that the data lacks.
void apply_value_options(const Recipe& recipe, Dataset& data);

/// With --weak, aligns their frames, with the help of examples that are `known` already.
void align_if_asked(const ReadOptions& reading, std::vector<Example>& examples,
                    std::span<const Example> known = {});

/// Warns of a --slot-type that reads few of its slot's spans.
void check_declared_types(const Dataset& data);

/// Warns if dates are to be scored against the local clock.
void check_dated(std::span<const Example> examples);

/// Warns of each kind of thing that the format cannot hold.
void write_examples(const Dataset& data, const std::filesystem::path& path,
                    const std::string& format);

}  // namespace reel::cli
