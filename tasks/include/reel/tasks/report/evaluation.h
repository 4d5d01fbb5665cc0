#pragma once

#include <reel/tasks/report/report.h>
#include <reel/tasks/train/trainer.h>

namespace reel {

/// Each label's scores, the commonest confusions and the worst mistakes.
void add_tables(Report& report, const Scores& scores, std::size_t most_rows);

/// The figures, the learning curves, a confusion matrix, a reliability plot, and those tables.
/// Whatever is empty is left out.
Report evaluation_report(std::string title, const std::vector<Figure>& figures,
                         const Scores& scores, std::span<const EpochReport> history);

}  // namespace reel
