#pragma once

#include <concepts>

namespace reel {

/// Borrows a callable for the length of one call. Unlike std::function it never allocates.
template <class... Args>
class FunctionRef {
 public:
  template <std::invocable<Args...> F>
  FunctionRef(const F& function)
      : function_(&function),
        call_([](const void* f, Args... args) { (*static_cast<const F*>(f))(args...); }) {}

  void operator()(Args... args) const { call_(function_, args...); }

 private:
  const void* function_;
  void (*call_)(const void*, Args...);
};

}  // namespace reel
