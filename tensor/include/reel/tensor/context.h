#pragma once

#include <reel/kernels/arena.h>
#include <reel/kernels/device.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace reel {

struct ContextOptions {
  std::uint64_t seed = 0;
  /// Lets a GPU round up the sizes of ragged batches, so that `replay` meets few shapes. Layers and
  /// losses leave the spare rows out, but `sum` or `mean` over a sequence's data would count them.
  bool spare_rows = false;
  /// For layers whose weights will come from a file: they start with none, and not at random.
  bool loading = false;
};

/// One thread's use of a device: its queue of work, its temporary memory and its random stream.
/// It must outlive the tensors and layers that are made with it.
class Context {
 public:
  explicit Context(Device device, const ContextOptions& options = {});
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() = default;

  const Device& device() const { return device_; }
  bool is_loading() const { return loading_; }
  kernels::Backend& backend() { return *backend_; }

  /// Runs `step`, which a GPU may record once and repeat for the same `key`. So what the step's
  /// host code does may depend on nothing but the key, and its data is uploaded before this call.
  void replay(std::uint64_t key, FunctionRef<> step) { backend_->replay(key, step); }

  /// The rows, steps or ids to make room for, when a ragged batch has exactly this many.
  Index capacity(Index exact) const {
    return spare_rows_ ? device_.driver().capacity(exact) : exact;
  }

  /// Names the next array of random numbers: the seed, the step, and a count within the step.
  kernels::RandomKey next_draw() { return {seed_, step_counter(), draws_++, first_example_}; }
  /// Moves the random stream on to a new step. Each training tape does this.
  void begin_step();
  int step();
  /// Puts the random stream back at the start of a step.
  void set_step(int step);
  /// Batches are parts of larger ones, from this example on, and draw the masks that those would.
  void set_first_example(int first) { first_example_ = first; }

  /// Host memory for bookkeeping, which the innermost Scope gives back.
  kernels::Arena& host_arena() { return host_arena_; }
  /// Device memory for tensors, likewise.
  kernels::Arena& arena() { return arena_; }

  /// The id of the innermost open Scope, or 0 if there is none.
  std::uint64_t scope() const { return scopes_.empty() ? 0 : scopes_.back(); }
  bool is_open(std::uint64_t scope) const;

 private:
  friend class Scope;

  int* step_counter() { return static_cast<int*>(step_.get()); }

  Device device_;
  std::unique_ptr<kernels::Backend> backend_;
  kernels::Arena arena_;
  kernels::Arena host_arena_;
  std::vector<std::uint64_t> scopes_;
  std::uint64_t scopes_opened_ = 0;
  std::uint64_t seed_;
  bool spare_rows_, loading_;
  std::shared_ptr<void> step_;  // one int, on the device
  int draws_ = 0, first_example_ = 0;
};

/// While a Scope is open, new tensors come from the context's arena, which costs no allocation.
/// They end with it, and throw if they are used later. Outside any Scope tensors own their memory.
/// Scopes nest, as local variables do.
class Scope {
 public:
  explicit Scope(Context& context);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

  std::uint64_t id() const { return id_; }

 private:
  Context& context_;
  kernels::Arena::Frame device_frame_, host_frame_;
  std::uint64_t id_;
};

}  // namespace reel
