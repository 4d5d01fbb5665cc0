#pragma once

#include <reel/autograd/tape.h>
#include <reel/tasks/score/scores.h>

#include <cstdint>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

namespace reel {

/// Random choices about data, made on the host. Each epoch has its own.
using DataRandom = std::mt19937_64;

/// How many answers were right, out of how many. Both stay on the device.
struct Accuracy {
  const char* name = "";
  Tensor right, total;
};

struct StepResult {
  Var loss;
  std::span<const Accuracy> accuracies;  ///< the same ones at every step
};

/// How a model does on some data.
struct Evaluation {
  double loss = 0;
  std::vector<Figure> scores;  ///< from 0 to 1; early stopping follows their mean
};

/// What the trainer needs to know of a problem: its examples, its model and its loss.
class Task {
 public:
  Task() = default;
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;

  virtual Parameters parameters() const = 0;

  /// Prepares an epoch's examples, which may differ each time, and returns their lengths.
  virtual std::vector<int> begin_epoch(DataRandom& random) = 0;

  /// Whether batches must take the examples in order, as when each goes on from the one before.
  virtual bool keeps_order() const { return false; }

  /// Puts these examples on the device, and returns the key for Context::replay: batches with the
  /// same key must have the same shapes.
  virtual std::uint64_t upload(std::span<const int> examples) = 0;

  /// The loss of the batch that was uploaded last.
  virtual StepResult step(Tape& tape) = 0;

  /// On the dev data, if there is any.
  virtual std::optional<Evaluation> validate() = 0;

  /// What a step leaves for the next, beside the weights. A checkpoint keeps it.
  virtual std::vector<Tensor> carried() const { return {}; }

  /// When processes share a batch, and this one has uploaded its `own` part: what that part's loss
  /// counts for in the whole's. This suits a mean over the examples.
  virtual double weigh(std::span<const int> own, std::span<const int> whole) {
    return static_cast<double>(own.size()) / static_cast<double>(whole.size());
  }
};

}  // namespace reel
