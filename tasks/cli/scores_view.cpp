#include "cli/scores_view.h"

#include "cli/output.h"

namespace reel::cli {

std::string describe(const Scores& scores, const std::vector<Figure>& figures,
                     const std::vector<Figure>& deviations) {
  constexpr std::size_t kMostRows = 10;
  std::string text = fmt::format("{:<23} {:7}\n", "examples", scores.examples);
  for (std::size_t i = 0; i < figures.size(); ++i) {
    text += fmt::format("{:<23} {:7.2f}", figures[i].name, 100 * figures[i].value);
    text += deviations.empty() ? "\n" : fmt::format(" ± {:.2f}\n", 100 * deviations[i].value);
  }
  Report tables;
  add_tables(tables, scores, kMostRows);
  if (!scores.mistakes.empty()) tables.add(Heading{"The most confident mistakes"});
  // As a table they would be too wide.
  for (const Mistake& own :
       std::span(scores.mistakes).first(std::min(kMostRows, scores.mistakes.size()))) {
    tables.add(
        Verbatim{fmt::format("{}\n  expected  {}\n  predicted {}, at {:.2f}", brief(own.text),
                             brief(own.expected), brief(own.predicted), own.confidence)});
  }
  return text + to_text(tables);
}

PageFile::PageFile(std::filesystem::path path) : path_(std::move(path)) {
  if (is_wanted()) const AtomicFile can_be_written(path_);
}

void PageFile::write(const Report& report) const {
  if (!is_wanted()) return;
  AtomicFile file(path_);
  file.write(to_html(report));
  file.commit();
  say("wrote " + path_.string());
}

}  // namespace reel::cli
