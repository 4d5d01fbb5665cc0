#include <reel/kernels/error.h>
#include <reel/tasks/text/vocabulary.h>

#include <bit>
#include <functional>
#include <utility>

namespace reel {
namespace {

constexpr int kAbsent = -1;

std::uint32_t hash_of(std::string_view entry) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>{}(entry));
}

}  // namespace

Vocabulary::Vocabulary(std::vector<std::string> entries) : entries_(std::move(entries)) {
  make_slots_for(entries_.size());
  for (int id = 0; id < size(); ++id) {
    const std::uint32_t hash = hash_of((*this)[id]);
    Slot& slot = slots_[slot_of((*this)[id], hash)];
    if (slot.id != kAbsent) throw Error("the vocabulary holds {:?} twice", (*this)[id]);
    slot = {id, hash};
  }
}

void Vocabulary::reserve(std::size_t count) {
  entries_.reserve(count);
  make_slots_for(count);
}

/// Keeps the table at most half full, so that searches are short and always end.
void Vocabulary::make_slots_for(std::size_t count) {
  if (2 * count < slots_.size()) return;
  const std::vector<Slot> old =
      std::exchange(slots_, std::vector<Slot>(std::bit_ceil(2 * count + 1)));
  const std::size_t mask = slots_.size() - 1;
  for (const Slot& slot : old) {
    if (slot.id == kAbsent) continue;
    std::size_t at = slot.hash & mask;
    while (slots_[at].id != kAbsent) at = (at + 1) & mask;
    slots_[at] = slot;
  }
}

int Vocabulary::add(std::string_view entry) {
  make_slots_for(entries_.size() + 1);
  const std::uint32_t hash = hash_of(entry);
  Slot& slot = slots_[slot_of(entry, hash)];
  if (slot.id == kAbsent) {
    entries_.emplace_back(entry);
    slot = {size() - 1, hash};
  }
  return slot.id;
}

int Vocabulary::find(std::string_view entry) const {
  return slots_.empty() ? kAbsent : slots_[slot_of(entry, hash_of(entry))].id;
}

/// The slot that holds `entry`, or the free one where it would go.
std::size_t Vocabulary::slot_of(std::string_view entry, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t at = hash & mask;
  while (slots_[at].id != kAbsent && (slots_[at].hash != hash || (*this)[slots_[at].id] != entry)) {
    at = (at + 1) & mask;
  }
  return at;
}

}  // namespace reel
