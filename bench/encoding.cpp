// Times a pretrained encoder on a file of texts, text in and vector out, as encode/NAME. An
// iteration is one text.

#include <reel/tasks/encoder/encoder.h>

#include "suites.h"
#include "timing.h"

namespace reel::bench {

void register_encoding(const Options& options, const Device& device) {
  const std::vector<std::string> texts = read_lines(options.texts);
  const Encoder encoder(find_encoder(options.encoder), device);
  for (const bool batched : {false, true}) {
    add_benchmark(
        batched ? "encode/batched" : "encode/one", benchmark::kMillisecond,
        [=](benchmark::State& state) {
          const std::vector<std::string_view> views(texts.begin(), texts.end());
          const std::size_t at_once = batched ? views.size() : 1;
          while (state.KeepRunningBatch(std::ssize(texts))) {
            for (std::size_t first = 0; first < views.size(); first += at_once) {
              benchmark::DoNotOptimize(encoder.embed(std::span(views).subspan(first, at_once)));
            }
          }
        })
        ->UseRealTime();
  }
}

}  // namespace reel::bench
