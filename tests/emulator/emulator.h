#pragma once

// The CUDA backend's own source, on an emulated card. The card is stricter than a real one:
//
// - The host crashes if it touches device memory, and a kernel is refused a host pointer, or one
//   to freed memory or to another card's. Under ASan every access is checked.
// - Fresh device and shared memory hold NaNs.
// - A barrier or shuffle that some threads miss is an error. Between barriers each warp runs as far
//   as it can, in rising or falling order, so a missing barrier gives wrong numbers.
// - The blocks of a cluster likewise run as far as they can. It is an error to reach into one that
// has
//   not started or has ended, and for a kernel that may start early not to wait for the one before.
// - Queued work can be put off until the host waits for it, so a missing wait gives wrong numbers.
// - A graph holds copies of its launches' arguments. Allocating or waiting while it is recorded is
//   an error.
// - cuBLAS is the reference column-major BLAS.
//
// It says nothing of speed, of nvcc's code, or of the real cuBLAS and CUB.

#include <reel/kernels/device.h>

namespace reel::emulator {

enum class Schedule {
  /// Work runs as it is queued, lowest thread first. Only here can ASan see inside an arena.
  prompt,
  /// Work runs when the host waits for it, highest thread first.
  late
};

/// The machine that is emulated.
struct Machine {
  Schedule schedule = Schedule::late;
  int driver_version = 13000;  ///< 0 for no driver
  int cards = 2;
  int generation = 9;
  int compiled_generation = 9;  ///< the newest that the build has kernels for
  int multiprocessors = 32;
  int shared_bytes = 227 << 10;   ///< the most for a block
  Index memory = Index{1} << 30;  ///< of all cards together
  bool has_cublas = true;
};

/// Puts a machine in place of the usual one for as long as it lasts, and then mends a crashed card.
class UseMachine {
 public:
  explicit UseMachine(const Machine& machine);
  UseMachine(const UseMachine&) = delete;
  UseMachine& operator=(const UseMachine&) = delete;
  ~UseMachine();
};

/// The host's calls since the program began.
struct Calls {
  Index allocations = 0;
  Index waits = 0;     ///< for a stream, or for an event that is still to come
  Index launches = 0;  ///< of kernels and products, apart from those in graphs
  Index recordings = 0;
  Index graph_launches = 0;
};

Calls calls();

/// Device::cuda.
Device device(const CudaOptions& options = {});

}  // namespace reel::emulator
