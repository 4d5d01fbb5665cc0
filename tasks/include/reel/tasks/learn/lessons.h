#pragma once

#include <reel/tasks/report/report.h>

#include <filesystem>

namespace reel {

struct LessonOptions {
  std::uint64_t seed = 1;
  /// For what takes real training, and for `model`. The rest is done in f64, by the reference.
  Device device = Device::cpu({.threads = 1});
  std::filesystem::path model;      ///< for gates, in place of its own
  std::optional<std::string> text;  ///< for gates to read
};

Report hello_lesson(const LessonOptions& options);
Report bptt_lesson(const LessonOptions& options);
Report vanishing_lesson(const LessonOptions& options);
Report gates_lesson(const LessonOptions& options);
Report shapes_lesson(const LessonOptions& options);
Report gradcheck_lesson(const LessonOptions& options);

struct Lesson {
  std::string_view name, summary;
  Report (*run)(const LessonOptions& options);
};

/// In the order in which to take them.
constexpr auto lessons() {
  return std::to_array<Lesson>(
      {{"hello", "an RNN of three units learns a word, with every activation shown", hello_lesson},
       {"bptt", "one gradient, term by term, found in four ways", bptt_lesson},
       {"vanishing", "how far back gradients reach, and what that lets a cell learn",
        vanishing_lesson},
       {"gates", "an LSTM's gates over a sentence, or those of your own model", gates_lesson},
       {"shapes", "the five shapes of sequence problem, each trained", shapes_lesson},
       {"gradcheck", "how finite differences catch a wrong gradient", gradcheck_lesson}});
}

}  // namespace reel
