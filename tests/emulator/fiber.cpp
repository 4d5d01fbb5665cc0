#include "emulator/fiber.h"

#include <sanitizer/common_interface_defs.h>

#include <boost/context/protected_fixedsize_stack.hpp>
#include <vector>

namespace reel::emulator {
namespace {

constexpr std::size_t kStackBytes = std::size_t{256} << 10;  // enough for ASan to write a report

struct Pool {
  std::vector<Fiber*> all, idle;  // `all` tells the leak checker that none is lost
};

Pool& pool() {
  static Pool& only = *new Pool;
  return only;
}

/// Goes on in `to`, and tells ASan of the change of stack. Once back, it notes the other's stack.
template <class Stack>
void switch_to(boost::context::fiber& to, [[maybe_unused]] Stack& stack) {
#ifdef __SANITIZE_ADDRESS__
  void* own_frames = nullptr;
  __sanitizer_start_switch_fiber(&own_frames, stack.bottom, stack.size);
#endif
  to = std::move(to).resume();
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(own_frames, &stack.bottom, &stack.size);
#endif
}

}  // namespace

Fiber::Fiber() {
  boost::context::protected_fixedsize_stack stacks(kStackBytes);
  const boost::context::stack_context stack = stacks.allocate();
  own_stack_ = {static_cast<char*>(stack.sp) - stack.size, stack.size};
  own_ = {std::allocator_arg, boost::context::preallocated(stack.sp, stack.size, stack), stacks,
          [this](boost::context::fiber&& caller) -> boost::context::fiber {
#ifdef __SANITIZE_ADDRESS__
            __sanitizer_finish_switch_fiber(nullptr, &caller_stack_.bottom, &caller_stack_.size);
#endif
            caller_ = std::move(caller);
            for (;; yield()) {
              (*function_)();
              function_ = nullptr;
            }
          }};
}

Fiber* Fiber::start(const std::function<void()>& function) {
  auto& [all, idle] = pool();
  if (idle.empty()) idle.push_back(all.emplace_back(new Fiber));
  Fiber* fiber = idle.back();
  idle.pop_back();
  fiber->function_ = &function;
  return fiber;
}

bool Fiber::resume() {
  switch_to(own_, own_stack_);
  if (function_ == nullptr) pool().idle.push_back(this);
  return function_ == nullptr;
}

void Fiber::yield() { switch_to(caller_, caller_stack_); }

}  // namespace reel::emulator
