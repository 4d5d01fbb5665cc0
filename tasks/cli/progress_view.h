#pragma once

#include <reel/tasks/train/trainer.h>

#include <chrono>
#include <string>

namespace reel::cli {

/// Shows training on standard error: lines for the epochs and, on a terminal, a bar below them.
class ProgressView {
 public:
  ProgressView();
  ProgressView(const ProgressView&) = delete;
  ProgressView& operator=(const ProgressView&) = delete;
  ~ProgressView() { erase_bar(); }

  void show(const Progress& progress);
  void show(const EpochReport& report);
  void show(const std::string& note);

  /// A download's bar.
  void show_bytes(Index done, Index total);
  /// A line that names the file, and its bar. Only large files show.
  void show_download(const std::string& file, Index done, Index total);

  /// One that shows all it hears.
  ModelListener listener();

 private:
  bool is_time_to_draw() const;
  void draw_bar(double done, const std::string& details);
  void erase_bar();

  std::string downloading_;
  bool on_terminal_;
  bool bar_shown_ = false;
  std::chrono::steady_clock::time_point last_drawn_;
};

}  // namespace reel::cli
