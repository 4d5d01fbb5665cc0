#include <reel/tasks/score/stats.h>

#include <cstdlib>

#include "reader_fixture.h"

namespace reel {
namespace {

TEST(PublicSets, HaveTheirKnownCounts) {
  const char* folder = std::getenv("REEL_DATA");
  if (folder == nullptr) GTEST_SKIP() << "set REEL_DATA to a folder that holds the public sets";
  struct Set {
    const char* path;
    std::size_t examples, intents;
  };
  for (const auto& [name, examples, intents] :
       {Set{"banking77/train.csv", 10'003, 77}, Set{"clinc150", 15'000, 150},
        Set{"massive/zh-CN.jsonl", 11'514, 60}, Set{"nlupp/banking", 2'071, 48},
        Set{"nlupp/hotels", 1'009, 40}}) {
    const std::filesystem::path path = std::filesystem::path(folder) / name;
    if (!std::filesystem::exists(path)) GTEST_SKIP() << path << " is missing";
    const DataStats stats = stats_of(read_dataset({&path, 1}));
    EXPECT_EQ(stats.examples, examples) << name;
    EXPECT_EQ(stats.intents.size(), intents) << name;
  }
}

}  // namespace
}  // namespace reel
