// Times a model on a file of texts, text in and JSON out, as predict/NAME. An iteration is one
// text.

#include <reel/kernels/error.h>
#include <reel/tasks/json.h>
#include <reel/tasks/predictor.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <numeric>
#include <string>
#include <vector>

#include "suites.h"
#include "timing.h"

namespace reel::bench {
namespace {

using Texts = std::vector<std::string>;
using Clock = std::chrono::steady_clock;

/// The seconds that each text takes.
std::vector<double> answer_each(TextPredictor& predictor, const Texts& texts) {
  std::vector<double> seconds;
  seconds.reserve(texts.size());
  for (const std::string& text : texts) {
    const Clock::time_point start = Clock::now();
    benchmark::DoNotOptimize(to_json(predictor.predict(text)));
    seconds.push_back(std::chrono::duration<double>(Clock::now() - start).count());
  }
  return seconds;
}

/// With `fresh`, each pass has a predictor that has just been loaded, and has seen no word.
void one_at_a_time(benchmark::State& state, const std::string& model, const Device& device,
                   const Texts& texts, bool fresh) {
  std::unique_ptr<TextPredictor> predictor;
  if (!fresh) {
    predictor = load_predictor(model, device);
    answer_each(*predictor, texts);
  }
  std::vector<double> all;
  while (state.KeepRunningBatch(std::ssize(texts))) {
    if (fresh) predictor = load_predictor(model, device);
    const std::vector<double> pass = answer_each(*predictor, texts);
    state.SetIterationTime(std::reduce(pass.begin(), pass.end()));
    all.append_range(pass);
  }
  std::ranges::sort(all);
  state.counters["median_us"] = 1e6 * all[all.size() / 2];
  state.counters["mean_us"] =
      1e6 * std::reduce(all.begin(), all.end()) / static_cast<double>(all.size());
  state.counters["p99_us"] = 1e6 * all[all.size() * 99 / 100];
}

void batched(benchmark::State& state, const std::string& model, const Device& device,
             const Texts& texts) {
  const std::unique_ptr<TextPredictor> predictor = load_predictor(model, device);
  const std::vector<std::string_view> views(texts.begin(), texts.end());
  const auto answer_all = [&] {
    for (const Prediction& prediction : predictor->predict(views)) {
      benchmark::DoNotOptimize(to_json(prediction));
    }
  };
  answer_all();
  while (state.KeepRunningBatch(std::ssize(texts))) answer_all();
  state.SetItemsProcessed(state.iterations());
}

}  // namespace

Texts read_lines(const std::string& path) {
  std::ifstream file(path);
  Texts lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  if (lines.empty()) throw Error("{}: cannot read any text from it", path);
  return lines;
}

void register_prediction(const Options& options, const Device& one_thread, const Device& all) {
  const Texts texts = read_lines(options.texts);
  const std::string& model = options.model;
  for (const bool fresh : {true, false}) {
    add_benchmark(
        fresh ? "predict/first-pass" : "predict/later-passes", benchmark::kMicrosecond,
        [=](benchmark::State& state) { one_at_a_time(state, model, one_thread, texts, fresh); })
        ->UseManualTime();
  }
  add_benchmark("predict/batched", benchmark::kMicrosecond, [=](benchmark::State& state) {
    batched(state, model, all, texts);
  })->UseRealTime();
}

}  // namespace reel::bench
