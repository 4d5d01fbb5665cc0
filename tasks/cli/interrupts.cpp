#include "cli/interrupts.h"

#include <unistd.h>

#include <csignal>
#include <ctime>

namespace reel::cli {
namespace {

// A signal handler can reach nothing but globals.
std::atomic<Checkpoints*> watched;
std::atomic<int> received;
std::atomic<double> first_received;

void end_by(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void on_signal(int signal) {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  const double now = static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  Checkpoints* checkpoints = watched;
  if (received.exchange(signal) == 0) {
    first_received = now;
    if (checkpoints != nullptr && checkpoints->ask_to_stop()) return;
    if (checkpoints != nullptr && checkpoints->hold_work()) {
      constexpr std::string_view kHint = "reel: stopped; to go on, add --resume\n";
      std::ignore = ::write(STDERR_FILENO, kHint.data(), kHint.size());
    }
    end_by(signal);
  } else if (first_received > 0 && now - first_received >= 1) {  // `timeout` sends each twice
    end_by(signal);
  }
}

}  // namespace

StopOnInterrupt::StopOnInterrupt(Checkpoints& checkpoints) {
  watched = &checkpoints;
  // Even if a shell's & left it ignored: whoever sends it to this process wants the run saved.
  std::signal(SIGINT, on_signal);
  std::signal(SIGTERM, on_signal);
  if (std::signal(SIGHUP, on_signal) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // under nohup
}

StopOnInterrupt::~StopOnInterrupt() { watched = nullptr; }

void end_if_interrupted() {
  if (received != 0) end_by(received);
}

}  // namespace reel::cli
