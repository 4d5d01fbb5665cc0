#include "cli/commands.h"

namespace reel::cli {

std::vector<std::string> data_set_names() { return {}; }

int run(const DataGetCommand& /*command*/) {
  throw Error("this reel was built with REEL_DOWNLOADS off");
}

}  // namespace reel::cli
