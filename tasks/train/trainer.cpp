#include <reel/tasks/train/ranks.h>
#include <reel/tasks/train/trainer.h>
#include <reel/tensor/math.h>

#include <chrono>
#include <cmath>

#include "train/batches.h"
#include "train/best_weights.h"
#include "train/shared_steps.h"
#include "train/stage.h"
#include "train/tally.h"
#include "train/weight_average.h"

namespace reel {
namespace {

using Clock = std::chrono::steady_clock;

// Reading the loss waits for the device, so it is done only this often.
constexpr Index kStepsBetweenLooks = 16;
// A model has diverged when a whole epoch's loss is this many times that of the first guess.
constexpr double kDivergedRatio = 5;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

class Trainer {
 public:
  Trainer(Context& context, Task& task, const TrainOptions& options, const TrainListener& listener)
      : context_(context),
        task_(task),
        options_(options),
        listener_(listener),
        optimizer_(options.rule, task.parameters(), options.optimizer),
        tally_(context, listener.ranks),
        best_(task.parameters()),
        average_(task.parameters(), options.averaging),
        stage_(context, listener, [this] { return tensors(); }) {
    if (listener.ranks != nullptr) shared_.emplace(context, task, *listener.ranks);
  }

  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;
  ~Trainer() { context_.backend().forget_replays(); }

  EpochReport run() {
    resume();
    if (!at_.finished) learn();
    at_.finished = true;
    stage_.finish(at_);
    return kept_;
  }

 private:
  void learn() {
    try {
      run_epochs();
    } catch (...) {
      best_.restore();
      throw;
    }
    best_.restore();
    // No loss has been measured since the last update.
    for (const auto& [name, parameter] : task_.parameters()) {
      if (!std::isfinite(sum(parameter.value()).item())) diverged("the weights overflowed");
    }
  }

  void run_epochs() {
    while (true) {
      EpochReport report = run_epoch();
      if (shared_) shared_->agree_on_weights();
      average_.apply(report.epoch);
      report.dev = task_.validate();
      if (shared_) shared_->agree_on(report.dev);
      report.best = report.dev && best_.offer(*report.dev);
      at_.reports.push_back(report);
      if (!goes_on_after(report)) return;
      average_.undo();
    }
  }

  bool goes_on_after(const EpochReport& report) {
    if (listener_.on_epoch) listener_.on_epoch(report);
    if (report.best || !report.dev) {
      kept_ = report;
      fruitless_epochs_ = 0;
    } else if (progress(report.epoch, 0) >= options_.schedule.decay_from) {
      if (++fruitless_epochs_ == options_.patience) return false;
    }
    return report.epoch < options_.epochs;
  }

  EpochReport run_epoch() {
    const int epoch = static_cast<int>(at_.reports.size()) + 1;
    const Clock::time_point start = Clock::now();
    const double earlier_seconds = at_.seconds;
    const std::vector<std::vector<int>> batches = begin_epoch(epoch);
    tally_.clear();
    stage_.restore();
    for (; at_.batch < std::ssize(batches); ++at_.batch) {
      at_.seconds = earlier_seconds + seconds_since(start);
      stage_.offer(at_);
      const double done = progress(
          epoch, (static_cast<double>(at_.batch) + 0.5) / static_cast<double>(batches.size()));
      optimizer_.set_learning_rate(options_.optimizer.learning_rate *
                                   options_.schedule.factor(done));
      step(batches[at_.batch]);
      if (at_.steps % kStepsBetweenLooks == 1) look(epoch, done);
    }
    at_.batch = 0;
    at_.seconds = 0;
    const Evaluation train = tally_.evaluation();
    const bool sane = train.loss <= kDivergedRatio * (1 + std::abs(at_.first_loss));
    if (!sane)
      diverged(fmt::format("the loss went from {:.3g} to {:.3g}", at_.first_loss, train.loss));
    return {.epoch = epoch,
            .epochs = options_.epochs,
            .seconds = earlier_seconds + seconds_since(start),
            .train = train};
  }

  std::vector<std::vector<int>> begin_epoch(int epoch) {
    std::seed_seq seeds{options_.seed >> 32, options_.seed, static_cast<std::uint64_t>(epoch)};
    DataRandom random(seeds);
    lengths_ = task_.begin_epoch(random);
    if (lengths_.empty()) throw Error("there are no examples to train on");
    return task_.keeps_order()
               ? ordered_batches(std::ssize(lengths_), options_.batch)
               : shuffled_batches(lengths_, options_.batch, options_.bucket, random);
  }

  void step(std::span<const int> examples) {
    const Scope batch_memory(context_);
    if (shared_) {
      shared_->find_gradients(examples, lengths_, tally_);
      optimizer_.step();
    } else {
      context_.replay(task_.upload(examples), [&] {
        Tape tape(context_);
        const StepResult result = task_.step(tape);
        tape.backward(result.loss);
        optimizer_.step();
        tally_.add(result);
      });
    }
    ++at_.steps;
    ++steps_;
    examples_ += std::ssize(examples);
  }

  void look(int epoch, double done) {
    const double loss = tally_.loss();
    if (!std::isfinite(loss)) diverged("the loss overflowed");
    if (at_.steps == 1) at_.first_loss = loss;
    if (!listener_.on_progress) return;
    const double seconds = seconds_since(start_);
    const double seconds_so_far =
        seconds * static_cast<double>(at_.steps) / static_cast<double>(steps_);
    listener_.on_progress({epoch, options_.epochs, done, loss,
                           static_cast<double>(examples_) / seconds,
                           seconds_so_far * (1 - done) / done});
  }

  /// Goes through a checkpoint's epochs again, without their steps.
  void resume() {
    at_ = stage_.resume();
    for (const EpochReport& report : at_.reports) {
      if (!at_.finished) begin_epoch(report.epoch);  // a task may count them
      if (report.best) best_.offer(*report.dev);
      goes_on_after(report);
    }
    if (at_.finished) stage_.restore();
    start_ = Clock::now();
  }

  TrainerTensors tensors() const {
    TrainerTensors all;
    for (const auto& [name, parameter] : task_.parameters())
      all.common.push_back(parameter.value());
    if (at_.finished) return all;
    all.common.append_range(optimizer_.state());
    all.common.append_range(best_.copies());
    all.common.append_range(average_.averages());
    all.own = task_.carried();
    all.own.push_back(tally_.sums());
    return all;
  }

  /// How much of the run is done, when `share` of this epoch is.
  double progress(int epoch, double share) const { return (epoch - 1 + share) / options_.epochs; }

  [[noreturn]] void diverged(std::string_view sign) const {
    throw Diverged("training diverged by step {}: {}; try a learning rate (--lr) below {}",
                   at_.steps, sign, options_.optimizer.learning_rate);
  }

  Context& context_;
  Task& task_;
  const TrainOptions& options_;
  const TrainListener& listener_;
  Optimizer optimizer_;
  Tally tally_;
  BestWeights best_;
  WeightAverage average_;
  Stage stage_;
  std::optional<SharedSteps> shared_;
  Bookmark at_;
  std::vector<int> lengths_;  // of this epoch's examples
  EpochReport kept_{};
  int fruitless_epochs_ = 0;
  Clock::time_point start_;
  Index steps_ = 0, examples_ = 0;  // since then
};

}  // namespace

int TrainListener::processes() const { return ranks != nullptr ? ranks->count() : 1; }

EpochReport train(Context& context, Task& task, const TrainOptions& options,
                  const TrainListener& listener) {
  if (options.epochs < 1 || options.batch < 1 || options.bucket < 1) {
    throw Error("epochs, batch and bucket must be positive, not {}, {} and {}", options.epochs,
                options.batch, options.bucket);
  }
  return Trainer(context, task, options, listener).run();
}

}  // namespace reel
