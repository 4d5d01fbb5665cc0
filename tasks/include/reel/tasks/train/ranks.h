#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace reel {

/// The processes that train one model together. All must make the same calls in the same order, on
/// host arrays of the same sizes, and each call leaves the same bytes in all of them.
class Ranks {
 public:
  Ranks() = default;
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  virtual int count() const = 0;
  /// This one's number. Rank 0 reads and writes the checkpoints.
  virtual int rank() const = 0;

  virtual void sum(std::span<float> values) = 0;
  /// Sets each bit that any rank has set.
  virtual void unite(std::span<std::uint64_t> bits) = 0;
  /// Gives every rank the bytes of the rank `from`.
  virtual void broadcast(std::span<std::byte> bytes, int from) = 0;
};

}  // namespace reel
