#include "cli/commands.h"

namespace reel::cli {

int run(const ExportCommand& /*command*/) {
  throw Error("this reel was built with REEL_EXPORT off");
}

}  // namespace reel::cli
