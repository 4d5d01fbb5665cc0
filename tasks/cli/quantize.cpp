#include <reel/kernels/error.h>
#include <reel/tasks/quantize.h>

#include "cli/output.h"
#include "cli/training_run.h"

namespace reel::cli {

int run(const QuantizeCommand& command) {
  refuse_to_replace({command.model}, {command.output});  // rounding cannot be undone
  refuse_unless_model(command.output);
  quantize_model(command.model, command.output, choose_device(command.device));
  const auto kilobytes = [](const std::filesystem::path& path) {
    return (file_size(path) + 500) / 1000;
  };
  say(fmt::format("wrote {}: {} kB, from {}", command.output.string(), kilobytes(command.output),
                  kilobytes(command.model)));
  return 0;
}

}  // namespace reel::cli
