#pragma once

#include <reel/tasks/predictor.h>

#include <functional>

namespace reel {

/// Makes predictors that share one copy of a model's weights. Any thread may call it.
using PredictorFactory = std::function<std::unique_ptr<TextPredictor>()>;

PredictorFactory predictor_factory(const ModelFile& file);

}  // namespace reel
