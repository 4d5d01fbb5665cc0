#pragma once

#include "data/format.h"

namespace reel {

/// The loss of a format that needs an intent on each example.
constexpr std::string_view kNoIntent = "examples with no intent, left out";

/// Takes out of `data` what the format has no room for, and counts it.
void fit_to(const Format& format, Dataset& data, NoteCounts& losses);

}  // namespace reel
