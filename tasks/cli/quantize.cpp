#include <reel/kernels/error.h>
#include <reel/tasks/quantize.h>

#include "cli/output.h"
#include "cli/training_run.h"

namespace reel::cli {

int run(const QuantizeCommand& command) {
  refuse_to_replace({command.model}, {command.output});  // rounding cannot be undone
  refuse_unless_model(command.output);
  quantize_model(command.model, command.output);
  const auto megabytes = [](const std::filesystem::path& path) {
    return static_cast<double>(std::filesystem::file_size(path)) / 1e6;
  };
  say(fmt::format("wrote {}: {:.1f} MB, from {:.1f}", command.output.string(),
                  megabytes(command.output), megabytes(command.model)));
  return 0;
}

}  // namespace reel::cli
