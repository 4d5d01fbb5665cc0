#include <csignal>

#include "cli/commands.h"
#include "cli/output.h"

namespace reel::cli {

#ifdef REEL_SERVER
int run(const ServeCommand& command) {
  std::signal(SIGPIPE, SIG_IGN);  // a log that nobody reads must not end it
  server::ServeOptions options = command.options;
  options.note = say;
  // Requests share the threads, so each is answered on one.
  DeviceChoice choice = command.device;
  options.workers = choose_device({.name = "cpu", .threads = choice.threads}).driver().threads;
  choice.threads = 1;
  server::serve(options, choose_device(choice));
  return 0;
}
#else
int run(const ServeCommand& /*command*/) {
  throw Error("this reel was built with REEL_SERVER off");
}
#endif

}  // namespace reel::cli
