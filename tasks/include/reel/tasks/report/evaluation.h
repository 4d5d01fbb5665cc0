#pragma once

#include <reel/tasks/report/report.h>
#include <reel/tasks/train/trainer.h>

namespace reel {

/// Users' text on one line, and cut short.
std::string brief(const std::string& text);

/// Each label's scores, and the commonest confusions.
void add_tables(Report& report, const Scores& scores, std::size_t most_confusions);

/// The figures, the learning curves, a confusion matrix, a reliability plot, those tables and the
/// worst mistakes. Whatever is empty is left out.
Report evaluation_report(std::string title, const std::vector<Figure>& figures,
                         const Scores& scores, std::span<const EpochReport> history);

}  // namespace reel
