#include "cli/scores_view.h"

#include "cli/output.h"

namespace reel::cli {

std::string describe(const Scores& scores, const std::vector<Figure>& figures,
                     const std::vector<Figure>& deviations) {
  std::string text = fmt::format("{:<23} {:7}\n", "examples", scores.examples);
  for (std::size_t i = 0; i < figures.size(); ++i) {
    text += fmt::format("{:<23} {:7.2f}", figures[i].name, 100 * figures[i].value);
    text += deviations.empty() ? "\n" : fmt::format(" ± {:.2f}\n", 100 * deviations[i].value);
  }
  Report tables;
  add_tables(tables, scores, 10);
  return text + printable(to_text(tables), "\n");
}

PageFile::PageFile(std::filesystem::path path) : path_(std::move(path)) {
  if (!path_.empty()) file_.emplace(path_);
}

void PageFile::write(const Report& report) {
  if (!file_) return;
  file_->write(to_html(report));
  file_->commit();
  say("wrote " + path_.string());
}

}  // namespace reel::cli
