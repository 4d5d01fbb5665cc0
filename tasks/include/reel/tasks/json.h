#pragma once

// The JSON that every front end writes. Each is one line, without its line end.

#include <reel/kernels/cases/conformance.h>
#include <reel/tasks/compare/compare.h>
#include <reel/tasks/lm/text_model.h>
#include <reel/tasks/nlu/cross_validation.h>
#include <reel/tasks/prediction.h>
#include <reel/tasks/report/report.h>
#include <reel/tasks/score/scores.h>
#include <reel/tasks/score/stats.h>
#include <reel/tasks/score/templates.h>
#include <reel/tasks/train/trainer.h>

#include <string>

namespace reel {

/// In the shape of Rasa's /model/parse.
std::string to_json(const Prediction& prediction);
std::string to_json(const Scores& scores);
std::string to_json(const CrossValidation& result);
std::string to_json(const DataStats& stats);
std::string to_json(const Grammar& grammar);
std::string to_json(const TextScores& scores);
std::string to_json(const EpochReport& report);
std::string to_json(const kernels::cases::Conformance& report);
std::string to_json(const Comparison& comparison);
/// Its figures, and its tables and plots under their ids, without the prose.
std::string to_json(const Report& report);
/// {"error": message}
std::string error_json(std::string_view message);

}  // namespace reel
