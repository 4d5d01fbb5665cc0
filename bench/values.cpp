// Times the value grammar as value/TYPE: one span, from its text to JSON.

#include <reel/tasks/values/value.h>

#include "suites.h"
#include "timing.h"

namespace reel::bench {

void register_values() {
  using Spans = std::vector<std::string_view>;
  const std::vector<std::pair<ValueType, Spans>> samples = {
      {ValueType::number, {"4", "twenty five", "a double room", "my wife and I", "several"}},
      {ValueType::date,
       {"tomorrow", "the 23rd of February", "next Friday", "3 weeks ago", "9/3/2019",
        "Thursday 30th June", "30 February"}},
      {ValueType::time,
       {"18:35", "25 to 7 p.m.", "half past nine in the evening", "in 2 hours", "late"}},
      {ValueType::date_period,
       {"3 nights", "last month", "the next 10 days", "May 3 to May 7", "lately"}},
      {ValueType::time_period, {"this evening", "20 minutes", "last 3 hours", "9 to 5", "ages"}},
      {ValueType::money, {"£82.55", "two thousand dollars", "5 euros and 20 cents", "a fortune"}}};
  for (const auto& [type, spans] : samples) {
    add_benchmark("value/" + std::string(name_of(type)), benchmark::kMicrosecond,
                  [=](benchmark::State& state) {
                    const Moment now = parse_moment("2022-03-15T09:00").value_or(Moment());
                    while (state.KeepRunningBatch(std::ssize(spans))) {
                      for (const std::string_view span : spans)
                        benchmark::DoNotOptimize(read_value(type, span, now));
                    }
                  });
  }
}

}  // namespace reel::bench
