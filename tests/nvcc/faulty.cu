// Kernels with the faults that the checks must find.

inline float host_only(float x) { return 3 * x; }

template <class T>
constexpr T formula(T x) {
  return x > 0 ? host_only(x) : x;
}

__global__ void calls_host_code(float* x) { *x = formula(*x); }

// A block of 1024 threads has 64 registers for each.
__global__ void __launch_bounds__(1024) spills(volatile float* x) {
  float kept[100];
  for (int i = 0; i < 100; ++i) kept[i] = x[i];
  for (int i = 0; i < 100; ++i) x[i] = kept[99 - i];
}
