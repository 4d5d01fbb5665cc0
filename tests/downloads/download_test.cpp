// Every download here comes from a mirror on the loopback address.

#include "downloads/download.h"

#include <atomic>
#include <map>
#include <mutex>
#include <set>

#include "support/loopback_server.h"
#include "tasks/cli/cli_fixture.h"

namespace reel::downloads {
namespace {

namespace fs = std::filesystem;
using Call = LoopbackServer::Call;
using testing::IsEmpty;
using testing::MatchesRegex;
using testing::Not;
using testing::ThrowsMessage;

// Two of the examples in SHA-256's standard: "abc", and a million times "a".
constexpr auto kFiles = std::to_array<PinnedFile>(
    {{"train/small", 3, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
     {"test/large", 1'000'000,
      "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0"}});
constexpr const char* kSmall = "/mirror/us/toys/123/data/train/small";
constexpr const char* kLarge = "/mirror/us/toys/123/data/test/large";

class Mirror : public Cli {
 protected:
  Mirror() {
    setenv("no_proxy", "*", 1);
    setenv("REEL_DATA_MIRROR", fmt::format("http://127.0.0.1:{}/mirror/", server_.port()).c_str(),
           1);
    serve(kSmall, "abc");
    serve(kLarge, million);
  }

  void answer(const std::string& path, std::function<void(const Call&)> how) {
    const std::scoped_lock lock(mutex_);
    answers_[path] = std::move(how);
  }

  void serve(const std::string& path, const std::string& body) {
    answer(path, [body](const Call& call) { call.send(call.reply(200, body)); });
  }

  /// The requests since the last look.
  std::vector<std::string> take_requests() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(requests_, {});
  }

  void get() {
    download(toy, folder,
             {.on_note = [](const std::string&) {},
              .on_progress = [&](Index done, Index total) { progress.emplace_back(done, total); }});
  }

  void expect_refusal(const std::string& cause) {
    EXPECT_THAT([&] { get(); }, ThrowsMessage<Error>(HasSubstr(cause)));
  }

  std::set<std::string> written() const {
    std::set<std::string> names;
    for (const auto& entry : fs::recursive_directory_iterator(folder))
      names.insert(entry.path().lexically_relative(folder));
    return names;
  }

  const std::string million = std::string(1'000'000, 'a');
  const PublicSet toy{.name = "toy",
                      .title = "A toy",
                      .authors = "Us",
                      .licence = "free",
                      .sources = {{"us/toys", "123", "/data", kFiles}}};
  fs::path folder = dir / "data/toy";
  std::vector<std::pair<Index, Index>> progress;

 private:
  std::mutex mutex_;
  std::map<std::string, std::function<void(const Call&)>> answers_;
  std::vector<std::string> requests_;
  LoopbackServer server_{[this](const Call& call) {
    const std::scoped_lock lock(mutex_);
    requests_.push_back(call.request);
    if (answers_.contains(call.path)) {
      answers_.at(call.path)(call);
    } else {
      call.send(call.reply(404, "no such file"));
    }
  }};
};

TEST_F(Mirror, ASetComesOnceWithItsCredit) {
  get();
  EXPECT_THAT(written(),
              ElementsAre(".toy-credit.txt", "test", "test/large", "train", "train/small"));
  EXPECT_EQ(contents(folder / "train/small"), "abc");
  EXPECT_TRUE(contents(folder / "test/large") == million);
  EXPECT_EQ(
      contents(folder / ".toy-credit.txt"),
      "A toy\nBy:      Us\nLicence: free\nFrom:    https://github.com/us/toys/tree/123/data\n");
  EXPECT_TRUE(std::ranges::is_sorted(progress));
  EXPECT_THAT(progress.back(), testing::Pair(1'000'003, 1'000'003));
  EXPECT_EQ(take_requests().size(), 2);
  get();
  EXPECT_THAT(take_requests(), IsEmpty());
}

TEST_F(Mirror, ABrokenDownloadKeepsTheWholeFilesAlone) {
  answer(kLarge, [this](const Call& call) { call.send(call.reply(200, million).substr(0, 5000)); });
  expect_refusal("run the command again");
  EXPECT_THAT(written(), ElementsAre("train", "train/small"));
  serve(kLarge, million);
  take_requests();
  get();
  EXPECT_THAT(take_requests(), ElementsAre(HasSubstr(kLarge)));
}

TEST_F(Mirror, AWrongFileWritesNothing) {
  for (const auto& [body, cause] :
       {std::pair{"abd", "its SHA-256 checksum is wrong"}, std::pair{"ab", "it has 2 bytes, not 3"},
        std::pair{"abcd", "it has more than 3 bytes"}}) {
    serve(kSmall, body);
    expect_refusal(fmt::format("{} failed ({}), so it was not written", kSmall, cause));
    EXPECT_FALSE(fs::exists(dir / "data"));
  }
}

TEST_F(Mirror, AnEndlessBodyIsCutOff) {
  std::atomic<int> megabytes = 0;
  answer(kLarge, [&](const Call& call) {
    call.send("HTTP/1.1 200 -\r\n\r\n");
    while (megabytes < 200 && call.send(million)) ++megabytes;
  });
  expect_refusal("it has more than 1000000 bytes");
  take_requests();  // which waits for the answer to end
  EXPECT_LT(megabytes, 200);
  EXPECT_LE(progress.back().first, 1'000'003);
  EXPECT_THAT(written(), ElementsAre("train", "train/small"));
}

TEST_F(Mirror, AFileThatTheUserChangedStays) {
  for (const char* own : {"abd", "longer", ""}) {
    dir.write("data/toy/train/small", own);
    expect_refusal("train/small is not the published file");
    EXPECT_EQ(contents(folder / "train/small"), own);
  }
  fs::remove(folder / "train/small");
  fs::create_symlink("nowhere", folder / "train/small");
  expect_refusal("train/small is not the published file");
  EXPECT_THAT(take_requests(), IsEmpty());
  fs::remove(folder / "train/small");
  dir.write("data/toy/.toy-credit.txt", "my notes");
  get();
  EXPECT_EQ(contents(folder / ".toy-credit.txt"), "my notes");
}

TEST_F(Mirror, AFolderThatCannotBeWrittenFailsBeforeAnyDownload) {
  dir.write("data/toy/test", "a file, where a folder is needed");
  expect_refusal("cannot write");
  EXPECT_THAT(take_requests(), IsEmpty());
  EXPECT_THAT(written(), ElementsAre("test"));
}

TEST_F(Mirror, ARedirectIsFollowed) {
  answer(kSmall, [](const Call& call) {
    call.send(call.reply(302, "longer than the file", "Location: /moved\r\n"));
  });
  serve("/moved", "abc");
  get();
  EXPECT_EQ(contents(folder / "train/small"), "abc");
}

TEST_F(Mirror, TheCommandAsksForThePinnedFileWithNoToken) {
  dir.write(".netrc", "default login me password secret\n");
  const Result result =
      shell("export HOME=$PWD HF_TOKEN=secret GITHUB_TOKEN=secret; reel data get snips");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(lines_of(result.err),
              ElementsAre("downloading snips to data/snips", HasSubstr("HTTP 404")));
  EXPECT_THAT(
      take_requests(),
      ElementsAre(testing::AllOf(
          StartsWith("GET /mirror/monologg/JointBERT/00324f60dda4a491b2913bc3065ae93966caea3f"
                     "/data/snips/train/seq.in "),
          Not(HasSubstr("Authorization")), Not(HasSubstr("secret")))));
  expect_failure("reel data get imdb", 2, "tinyshakespeare");
}

TEST(PublicSetList, PinsEachFileOnce) {
  std::set<std::string_view> sums;
  for (const PublicSet& set : public_sets()) {
    std::set<std::string_view> paths;
    for (const PinnedSource& source : set.sources) {
      EXPECT_THAT(std::string(source.commit), MatchesRegex("[0-9a-f]{40}"));
      for (const PinnedFile& file : source.files) {
        EXPECT_THAT(std::string(file.sha256), MatchesRegex("[0-9a-f]{64}"));
        EXPECT_TRUE(paths.insert(file.path).second && sums.insert(file.sha256).second) << file.path;
      }
    }
  }
}

class RealSet : public Mirror, public testing::WithParamInterface<PublicSet> {};

TEST_P(RealSet, ComesFromACopyOfItself) {
  const char* copies = std::getenv("REEL_DATA");
  if (copies == nullptr) GTEST_SKIP() << "set REEL_DATA to a folder that holds the public sets";
  const PublicSet& set = GetParam();
  for (const auto& [repository, commit, source_folder, files] : set.sources) {
    for (const PinnedFile& file : files) {
      const fs::path copy = fs::path(copies) / set.name / file.path;
      if (!fs::exists(copy)) GTEST_SKIP() << copy << " is missing";
      serve(fmt::format("/mirror/{}/{}{}/{}", repository, commit, source_folder, file.path),
            contents(copy));
    }
  }
  const std::string command = fmt::format(R"(reel data get {} -o "Jo's set/")", set.name);
  const Result first = shell(command);
  EXPECT_EQ(first.status, 0) << first.err;
  EXPECT_THAT(first.out, StartsWith(credit_of(set)));
  EXPECT_THAT(first.out, HasSubstr(R"( 'Jo'\''s set'/)"));
  take_requests();
  EXPECT_EQ(shell(command).out, first.out);
  EXPECT_THAT(take_requests(), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(All, RealSet, testing::ValuesIn(public_sets()), [](const auto& test) {
  std::string name(test.param.name);
  std::erase(name, '-');
  return name;
});

}  // namespace
}  // namespace reel::downloads
