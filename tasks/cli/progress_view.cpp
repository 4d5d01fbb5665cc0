#include "cli/progress_view.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <map>

#include "cli/output.h"

namespace reel::cli {
namespace {

constexpr int kBarCells = 20;
constexpr double kMegabyte = 1e6;
constexpr int kMostEpochLines = 50;
constexpr std::chrono::milliseconds kRedrawEvery{100};

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string describe(const Evaluation& evaluation) {
  const std::map<std::string, std::string> short_names = {
      {"intent_accuracy", "intents"}, {"tag_accuracy", "tags"}, {"slot_f1", "slot F1"}};
  std::string text = fmt::format("loss {:.3f}", evaluation.loss);
  for (const auto& [name, value] : evaluation.scores) {
    text += fmt::format("  {} {:.1f}", short_names.contains(name) ? short_names.at(name) : name,
                        100 * value);
  }
  return text;
}

}  // namespace

ProgressView::ProgressView() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

bool ProgressView::is_time_to_draw() const {
  return on_terminal_ &&
         (!bar_shown_ || std::chrono::steady_clock::now() - last_drawn_ >= kRedrawEvery);
}

void ProgressView::draw_bar(double done, const std::string& details) {
  const std::string bar =
      fmt::format("[{:<{}}] {}", std::string(static_cast<std::size_t>(done * kBarCells), '#'),
                  kBarCells, details);
  // A line that wrapped could not be drawn over.
  std::fputs(fmt::format("\r{}\x1b[K", bar.substr(0, terminal_columns() - 1)).c_str(), stderr);
  bar_shown_ = true;
  last_drawn_ = std::chrono::steady_clock::now();
}

void ProgressView::show(const Progress& progress) {
  if (!is_time_to_draw()) return;
  const auto seconds = std::lround(progress.seconds_left);
  draw_bar(progress.done, fmt::format("{}/{}  loss {:.3f}  {:.0f} examples/s  {}:{:02} left",
                                      progress.epoch, progress.epochs, progress.loss,
                                      progress.examples_per_second, seconds / 60, seconds % 60));
}

void ProgressView::show_bytes(Index done, Index total) {
  if (!is_time_to_draw()) return;
  const double so_far = static_cast<double>(done) / kMegabyte;
  const double all = static_cast<double>(total) / kMegabyte;
  draw_bar(so_far / all, fmt::format("{:.1f} of {:.1f} MB", so_far, all));
}

void ProgressView::show_download(const std::string& file, Index done, Index total) {
  total = std::max(total, done);
  if (static_cast<double>(total) < kMegabyte) return;
  if (std::exchange(downloading_, file) != file) show("downloading " + file);
  show_bytes(done, total);
}

void ProgressView::show(const EpochReport& report) {
  // Small data takes hundreds of brief epochs; --log has them all.
  const bool brief = report.seconds < 1 && report.epochs > kMostEpochLines;
  if (brief && report.epoch % (report.epochs / 10) != 0 && report.epoch != report.epochs) return;
  std::string line = fmt::format("epoch {:>{}}/{}  {:.2f} s  {}", report.epoch,
                                 std::to_string(report.epochs).size(), report.epochs,
                                 report.seconds, describe(report.train));
  if (report.dev)
    line += fmt::format("  | dev {}{}", describe(*report.dev), report.best ? " *" : "");
  show(line);
}

void ProgressView::show(const std::string& note) {
  erase_bar();
  say(note);
}

ModelListener ProgressView::listener() {
  const auto relay = [this](const auto& news) { show(news); };
  return {{relay, relay}, relay};
}

void ProgressView::erase_bar() {
  if (std::exchange(bar_shown_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace reel::cli
