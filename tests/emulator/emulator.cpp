#include "emulator/emulator.h"

#include "cuda/driver.h"
#include "emulator/state.h"

namespace reel::emulator {

State& state() {
  static State& only = *new State;  // outlives every static that holds device memory
  return only;
}

UseMachine::UseMachine(const Machine& machine) {
  const std::scoped_lock lock(state().mutex);
  state().machine = machine;
}

UseMachine::~UseMachine() {
  const std::scoped_lock lock(state().mutex);
  state().machine = {};
  state().crash.clear();
  this_thread() = {};
}

Calls calls() {
  const std::scoped_lock lock(state().mutex);
  return state().calls;
}

Device device(const CudaOptions& options) { return Device(kernels::gpu::driver_for(options)); }

}  // namespace reel::emulator
