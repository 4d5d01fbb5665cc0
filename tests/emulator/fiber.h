#pragma once

#include <boost/context/fiber.hpp>
#include <functional>

namespace reel::emulator {

/// A call with a stack of its own, which can stop part-way. Fibers are reused and never freed.
class Fiber {
 public:
  /// One that will make this call when it is first resumed.
  static Fiber* start(const std::function<void()>& function);

  /// Runs it until it yields, or until the call returns, which gives true and ends its use.
  bool resume();
  /// From inside the call.
  void yield();

 private:
  struct Stack {
    const void* bottom = nullptr;
    std::size_t size = 0;
  };

  Fiber();

  const std::function<void()>* function_ = nullptr;
  boost::context::fiber own_, caller_;
  Stack own_stack_, caller_stack_;
};

}  // namespace reel::emulator
