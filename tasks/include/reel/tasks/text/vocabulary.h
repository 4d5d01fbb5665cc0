#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace reel {

/// Numbers distinct strings from 0, in the order in which they came.
class Vocabulary {
 public:
  Vocabulary() = default;
  /// Throws on a duplicate.
  explicit Vocabulary(std::vector<std::string> entries);

  /// Makes room for this many entries in all.
  void reserve(std::size_t count);
  /// The number of `entry`, which is appended if it is new.
  int add(std::string_view entry);
  /// The number of `entry`, or -1. Does not allocate.
  int find(std::string_view entry) const;

  const std::string& operator[](int id) const { return entries_[static_cast<std::size_t>(id)]; }
  int size() const { return static_cast<int>(entries_.size()); }
  const std::vector<std::string>& entries() const { return entries_; }

 private:
  struct Slot {
    int id = -1;
    std::uint32_t hash = 0;  // spares most comparisons of strings, and all hashing as it grows
  };

  void make_slots_for(std::size_t count);
  std::size_t slot_of(std::string_view entry, std::uint32_t hash) const;

  std::vector<std::string> entries_;
  /// An open-addressed table of numbers. Unlike a map it neither copies nor points at the strings,
  /// so a model loads quickly and the default copy is right.
  std::vector<Slot> slots_;
};

}  // namespace reel
