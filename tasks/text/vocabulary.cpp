#include <reel/kernels/error.h>
#include <reel/tasks/text/vocabulary.h>

#include <bit>
#include <functional>
#include <utility>

namespace reel {
namespace {

constexpr int kAbsent = -1;

}  // namespace

Vocabulary::Vocabulary(std::vector<std::string> entries) : entries_(std::move(entries)) {
  rebuild_slots();
}

int Vocabulary::add(std::string_view entry) {
  if (const int id = find(entry); id != kAbsent) return id;
  const int id = size();
  entries_.emplace_back(entry);
  if (2 * entries_.size() > slots_.size()) {
    rebuild_slots();
  } else {
    slots_[slot_of(entries_.back())] = id;
  }
  return id;
}

int Vocabulary::find(std::string_view entry) const {
  return slots_.empty() ? kAbsent : slots_[slot_of(entry)];
}

/// The slot that holds `entry`, or the free one where it would go.
std::size_t Vocabulary::slot_of(std::string_view entry) const {
  const std::size_t mask = slots_.size() - 1;
  const std::size_t hash = std::hash<std::string_view>{}(entry);
  std::size_t slot = hash & mask;
  while (slots_[slot] != kAbsent && (*this)[slots_[slot]] != entry) slot = (slot + 1) & mask;
  return slot;
}

/// Keeps the table at most half full, so that searches are short and always end.
void Vocabulary::rebuild_slots() {
  slots_.assign(std::bit_ceil(2 * entries_.size() + 1), kAbsent);
  for (int id = 0; id < size(); ++id) {
    int& slot = slots_[slot_of((*this)[id])];
    if (slot != kAbsent) throw Error("the vocabulary holds {:?} twice", (*this)[id]);
    slot = id;
  }
}

}  // namespace reel
