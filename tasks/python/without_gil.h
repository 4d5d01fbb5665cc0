#pragma once

#include <Python.h>
#include <reel/kernels/function_ref.h>
#include <unistd.h>

namespace reel::python {

/// Other threads may run Python while this lives. pybind11's own would abort the process if a
/// daemon thread came back to an interpreter that is ending.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() { take(); }

  /// From the same thread. If `call` throws, the lock stays with it.
  void with_gil(FunctionRef<> call) {
    take();
    call();
    thread_ = PyEval_SaveThread();
  }

 private:
  void take() {
    if (thread_ == nullptr) return;
    try {
      PyEval_RestoreThread(thread_);
    } catch (...) {
      for (;;) pause();  // Python is unwinding this thread; since 3.14 it waits like this itself
    }
    thread_ = nullptr;
  }

  PyThreadState* thread_ = PyEval_SaveThread();
};

}  // namespace reel::python
