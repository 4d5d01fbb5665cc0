#include <reel/tasks/values/moment.h>

#include <ctime>
#include <format>
#include <sstream>

namespace reel {

namespace chrono = std::chrono;

Moment local_now() {
  // chrono::current_zone() would pass over TZ, and first parses the whole database of zones.
  const std::time_t now = std::time(nullptr);
  std::tm fields{};
  localtime_r(&now, &fields);
  return Moment(chrono::floor<chrono::minutes>(chrono::seconds(now + fields.tm_gmtoff)));
}

std::optional<Moment> parse_moment(std::string_view text) {
  std::string whole(text);
  if (whole.ends_with('Z')) whole.pop_back();
  if (const std::size_t space = whole.find(' '); space != std::string::npos) whole[space] = 'T';
  if (whole.find('-') != 4) return std::nullopt;  // or 15-03-22 would be in the year 15
  for (const char* format : {"%FT%R", "%FT%T", "%FT%T%Ez", "%FT%R%Ez", "%F"}) {
    std::istringstream in(whole);
    chrono::local_time<chrono::microseconds> time;
    if (in >> chrono::parse(format, time) && in.peek() == EOF)
      return chrono::floor<chrono::minutes>(time);
  }
  return std::nullopt;
}

std::string to_string(Moment moment) { return std::format("{:%FT%R}", moment); }

}  // namespace reel
