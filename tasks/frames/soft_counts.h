#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>

namespace reel::frames {

/// Names a context or an outcome. Equal keys of different things are too rare to matter.
using Key = std::uint64_t;

constexpr Key key_of(Key so_far) { return so_far; }

/// Hashes numbers into a key, one by one. The added 2 keeps zeros from hashing to zero.
template <class... Rest>
constexpr Key key_of(Key so_far, std::int64_t next, Rest... rest) {
  const Key mixed = (so_far * 0x9E3779B97F4A7C15 + static_cast<Key>(next) + 2) * 0xBF58476D1CE4E5B9;
  return key_of(mixed ^ (mixed >> 31), rest...);
}

/// How often each outcome was seen in each context, in fractions.
class SoftCounts {
 public:
  struct Count {
    Key context;
    std::int64_t outcome;
    double weight;
  };

  /// One context's distribution. After Witten and Bell, the more kinds of outcome that it has had,
  /// the more it leaves to the backoff.
  class Given {
   public:
    double operator()(std::int64_t outcome, double backoff) const {
      if (total_ < kNothing) return backoff;
      const auto found = cells_->find(key_of(context_, outcome));
      return ((found != cells_->end() ? found->second : 0) + spare_ * backoff) / (total_ + spare_);
    }

   private:
    friend class SoftCounts;

    const std::unordered_map<Key, double>* cells_ = nullptr;
    Key context_ = 0;
    double total_ = 0, spare_ = 0;
  };

  /// `caution` is how many counts the backoff has besides.
  Given given(Key context, double caution = 1) const {
    Given own;
    if (const auto found = contexts_.find(context); found != contexts_.end()) {
      own.cells_ = &cells_;
      own.context_ = context;
      own.total_ = found->second.total;
      own.spare_ = found->second.kinds + caution;
    }
    return own;
  }

  /// A negative weight takes a count back.
  void add(const Count& count) {
    const auto cell = cells_.try_emplace(key_of(count.context, count.outcome)).first;
    Totals& totals = contexts_[count.context];
    totals.total += count.weight;
    totals.kinds -= std::min(cell->second, 1.0);
    cell->second += count.weight;
    totals.kinds += std::min(cell->second, 1.0);
    if (cell->second < kNothing) cells_.erase(cell);
  }

 private:
  static constexpr double kNothing = 1e-9;  // what rounding leaves of counts that were taken back

  struct Totals {
    double total = 0, kinds = 0;
  };

  std::unordered_map<Key, double> cells_;
  std::unordered_map<Key, Totals> contexts_;
};

}  // namespace reel::frames
