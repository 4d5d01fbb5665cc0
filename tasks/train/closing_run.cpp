#include "train/closing_run.h"

#include <algorithm>

namespace reel {

void train_then_close(const TrainOptions& options, const ModelListener& listener,
                      const Run& held_out, const Run& on_all) {
  int epochs_run = 0;
  TrainListener relay = static_cast<const TrainListener&>(listener);
  relay.on_epoch = [&](const EpochReport& report) {
    epochs_run = report.epoch;
    if (listener.on_epoch) listener.on_epoch(report);
  };
  held_out(options, relay);

  listener.note("finishing on all the data, so that none is lost");
  TrainOptions closing = options;
  closing.epochs = std::max(1, options.epochs / 4);
  closing.optimizer.learning_rate /= 2;
  closing.schedule = {.decay = Schedule::Decay::linear, .warm_until = 0.1};
  const auto continued = [epochs_run](const auto& hear) {
    return [=](auto news) {
      news.epoch += epochs_run;
      news.epochs += epochs_run;
      if (hear) hear(news);
    };
  };
  relay.on_progress = continued(listener.on_progress);
  relay.on_epoch = continued(listener.on_epoch);
  on_all(closing, relay);
}

}  // namespace reel
