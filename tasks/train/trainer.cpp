#include <reel/tasks/train/ranks.h>
#include <reel/tasks/train/trainer.h>
#include <reel/tensor/math.h>

#include <chrono>
#include <cmath>

#include "train/batches.h"
#include "train/best_weights.h"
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
        tally_(context) {}

  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;
  ~Trainer() { context_.backend().forget_replays(); }

  EpochReport run() {
    BestWeights best(task_.parameters());
    try {
      const EpochReport kept = run_epochs(best);
      best.restore();
      // No loss has been measured since the last update.
      for (const auto& [name, parameter] : task_.parameters()) {
        if (!std::isfinite(sum(parameter.value()).item())) diverged("the weights overflowed");
      }
      return kept;
    } catch (...) {
      best.restore();
      throw;
    }
  }

 private:
  EpochReport run_epochs(BestWeights& best) {
    WeightAverage average(task_.parameters(), options_.averaging);
    EpochReport kept{};
    int fruitless_epochs = 0;
    for (int epoch = 1; epoch <= options_.epochs; ++epoch) {
      average.undo();
      EpochReport report = run_epoch(epoch);
      average.apply();
      report.dev = task_.validate();
      report.best = report.dev && best.offer(*report.dev);
      if (listener_.on_epoch) listener_.on_epoch(report);

      if (report.best || !report.dev) {
        kept = report;
        fruitless_epochs = 0;
      } else if (progress(epoch, 0) >= options_.schedule.decay_from) {
        if (++fruitless_epochs == options_.patience) break;
      }
    }
    return kept;
  }

  EpochReport run_epoch(int epoch) {
    const Clock::time_point start = Clock::now();
    std::seed_seq seeds{options_.seed >> 32, options_.seed, static_cast<std::uint64_t>(epoch)};
    DataRandom random(seeds);
    const std::vector<int> lengths = task_.begin_epoch(random);
    const auto batches = task_.keeps_order()
                             ? ordered_batches(std::ssize(lengths), options_.batch)
                             : shuffled_batches(lengths, options_.batch, options_.bucket, random);
    if (batches.empty()) throw Error("there are no examples to train on");

    tally_.clear();
    for (std::size_t i = 0; i < batches.size(); ++i) {
      const double done =
          progress(epoch, (static_cast<double>(i) + 0.5) / static_cast<double>(batches.size()));
      optimizer_.set_learning_rate(options_.optimizer.learning_rate *
                                   options_.schedule.factor(done));
      step(batches[i]);
      if (steps_ % kStepsBetweenLooks == 1) look(epoch, done);
    }
    const Evaluation train = tally_.evaluation();
    const bool sane = train.loss <= kDivergedRatio * (1 + std::abs(first_loss_));
    if (!sane)
      diverged(fmt::format("the loss went from {:.3g} to {:.3g}", first_loss_, train.loss));
    return {
        .epoch = epoch, .epochs = options_.epochs, .seconds = seconds_since(start), .train = train};
  }

  void step(std::span<const int> examples) {
    const Scope batch_memory(context_);
    context_.replay(task_.upload(examples), [&] {
      Tape tape(context_);
      const StepResult result = task_.step(tape);
      tape.backward(result.loss);
      optimizer_.step();
      tally_.add(result);
    });
    ++steps_;
    examples_ += std::ssize(examples);
  }

  void look(int epoch, double done) {
    const double loss = tally_.loss();
    if (!std::isfinite(loss)) diverged("the loss overflowed");
    if (steps_ == 1) first_loss_ = loss;
    if (!listener_.on_progress) return;
    const double seconds = seconds_since(start_);
    listener_.on_progress({epoch, options_.epochs, done, loss,
                           static_cast<double>(examples_) / seconds, seconds * (1 - done) / done});
  }

  /// How much of the run is done, when `share` of this epoch is.
  double progress(int epoch, double share) const { return (epoch - 1 + share) / options_.epochs; }

  [[noreturn]] void diverged(std::string_view sign) const {
    throw Diverged("training diverged by step {}: {}; try a learning rate (--lr) below {}", steps_,
                   sign, options_.optimizer.learning_rate);
  }

  Context& context_;
  Task& task_;
  const TrainOptions& options_;
  const TrainListener& listener_;
  Optimizer optimizer_;
  Tally tally_;
  Clock::time_point start_ = Clock::now();
  Index steps_ = 0, examples_ = 0;
  double first_loss_ = 0;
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
