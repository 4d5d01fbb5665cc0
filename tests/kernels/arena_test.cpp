#include <gtest/gtest.h>
#include <reel/kernels/arena.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace reel::kernels {
namespace {

/// Small and large, so that they need several blocks.
constexpr std::array<Index, 7> kSizes = {1, 0, 100, 1 << 20, 65, 5 << 20, 7};

std::vector<char*> take_all(Arena& arena) {
  std::vector<char*> pieces;
  pieces.reserve(kSizes.size());
  for (const Index size : kSizes) pieces.push_back(arena.take<char>(size));
  return pieces;
}

TEST(Arena, HandsOutAlignedPiecesThatDoNotOverlap) {
  Arena arena;
  const std::vector<char*> pieces = take_all(arena);
  for (std::size_t i = 0; i < pieces.size(); ++i)
    std::fill_n(pieces[i], kSizes[i], static_cast<char>(i));
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(pieces[i]) % 64, 0U);
    EXPECT_EQ(std::count(pieces[i], pieces[i] + kSizes[i], static_cast<char>(i)), kSizes[i]);
  }
}

TEST(Arena, RepeatsItsAddressesWithoutAllocating) {
  int blocks = 0;
  Arena arena([&](Index bytes) {
    ++blocks;
    return allocate_host(bytes);
  });
  const Arena::Mark empty = arena.mark();
  const std::vector<char*> first = take_all(arena);
  const int warm = blocks;
  ASSERT_GT(warm, 1);
  arena.rewind(empty);
  EXPECT_TRUE(take_all(arena) == first);
  EXPECT_EQ(blocks, warm);
}

TEST(Arena, AFrameGivesBackOnlyItsOwn) {
  Arena arena;
  int* kept = arena.take<int>(1);
  *kept = 7;
  const void* inside = nullptr;
  {
    const Arena::Frame frame(arena);
    inside = take_all(arena).front();
  }
  EXPECT_EQ(arena.take_bytes(1), inside);
  EXPECT_NE(inside, kept);
  EXPECT_EQ(*kept, 7);
}

}  // namespace
}  // namespace reel::kernels
