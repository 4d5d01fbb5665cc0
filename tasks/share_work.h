#pragma once

#include <reel/kernels/device.h>

#include <atomic>
#include <exception>
#include <vector>

namespace reel {

/// Calls `job(thread, i)` for each i below `count`, on so many of the device's threads. Whole jobs
/// side by side are faster than sharing each kernel. Throws the error of the first job that failed.
inline void share_work(const Device& device, Index threads, Index count,
                       FunctionRef<Index, Index> job) {
  std::vector<std::exception_ptr> errors(count);
  std::atomic<Index> next = 0;
  device.driver().share(threads, [&](Index thread) {
    for (Index i = next++; i < count; i = next++) {
      try {
        job(thread, i);
      } catch (...) {
        errors[i] = std::current_exception();
      }
    }
  });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace reel
