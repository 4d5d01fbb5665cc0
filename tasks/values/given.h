#pragma once

// Values as data gives them: as JSON in NLU++'s shapes, or spelt plainly, as 2, 2022-03-16 or
// 18:35.

#include <reel/tasks/data/example.h>

namespace reel {

/// For examples that are not dated. Read from then, only values that do not depend on it are right.
inline constexpr Moment kLongAgo = std::chrono::local_days(std::chrono::year(1100) / 1 / 1);

bool depends_on_now(ValueType type);

/// By its shape. Periods that are only a length pass for periods of days.
std::optional<ValueType> type_of_value(const std::string& text);

/// Whatever their spacing and key order. NLU++'s "ambiguous" is the same as no value.
bool same_value(const std::string& a, const std::string& b);

/// Empty unless it is a number, a date or a time.
std::string plain_spelling(const std::string& text);
std::string json_of_plain(const std::string& spelling);

/// What a JSON string holds; empty for anything else.
std::string text_of_value(const std::string& text);

/// Its canonical value, or else that of its plainly spelt one, or nothing.
std::string given_value(const Span& span);

/// When the examples without a `now` were said, if their values for such words as "tomorrow" agree.
std::optional<Moment> moment_of(std::span<const Example> examples);

/// Whether some of their values are dates said without a year, with nothing to show what day those
/// count from.
bool are_undated(std::span<const Example> examples);

}  // namespace reel
