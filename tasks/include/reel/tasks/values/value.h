#pragma once

// An English grammar that reads "25 to 7 p.m." as 18:35. docs/values.md lists what it knows.

#include <reel/tasks/values/moment.h>

#include <span>
#include <vector>

namespace reel {

enum class ValueType { number, date, time, date_period, time_period, money, name };

/// In the order of ValueType.
std::vector<std::string> value_type_names();
std::string_view name_of(ValueType type);
std::optional<ValueType> value_type_named(std::string_view name);

/// Which "5th of May" or "Friday" is meant, when the words do not say.
enum class Occurrence { next, previous, nearest, this_year };

/// What English leaves open, and each set of data settles in its own way.
struct Conventions {
  Occurrence occurrence = Occurrence::next;
  bool day_first = true;  ///< 3/4 is the 3rd of April
  /// The ends of "from the 3rd to the 6th of May" are read together, "since" looks back, and
  /// "tonight" makes 8 the evening's.
  bool context = true;
  /// "Friday 19 March" is in the first year that makes it a Friday, and not just the coming one.
  bool far_weekdays = false;
  bool minutes_as_days = false;  ///< NLU++ keeps a length of time, in minutes, under the key "days"

  bool operator==(const Conventions&) const = default;
};

/// The value as JSON, or nothing if the text cannot be read as one or names an impossible date.
std::string read_value(ValueType type, std::string_view text, Moment now,
                       const Conventions& conventions = {});

/// A span of a sentence.
struct Mention {
  ValueType type;
  std::string_view text;
  std::string_view before;  ///< what stands between it and the mention before it, or the start
};

/// As `read_value`, for each of a sentence's mentions, in their order.
std::vector<std::string> read_values(std::string_view sentence, std::span<const Mention> mentions,
                                     Moment now, const Conventions& conventions = {});

}  // namespace reel
