// Downloads, from a hub on the loopback address.

#include <atomic>

#include "support/loopback_server.h"
#include "tasks/cli/cli_fixture.h"
#include "tasks/encoder/tiny_encoder.h"

namespace reel {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCommit = "0123456789abcdef0123456789abcdef01234567";

/// Serves a folder as the model us/tiny, whose weights lie behind a redirect, as on the real hub.
class FakeHub {
 public:
  explicit FakeHub(fs::path folder) : folder_(std::move(folder)) {}

  int port() const { return server_.port(); }

  std::atomic<bool> breaks_off = false, needs_token = false, token_went_elsewhere = false;
  std::atomic<int> requests = 0, requests_for_weights = 0;

 private:
  void answer(const LoopbackServer::Call& call) {
    const std::string& path = call.path;
    ++requests;
    const auto reply = [&](int status, const std::string& body = "",
                           const std::string& header = "") {
      std::string text =
          call.reply(status, body, fmt::format("X-Repo-Commit: {}\r\n{}", kCommit, header));
      if (breaks_off && path == "/weights") text.resize(text.size() - 1000);
      call.send(text);
    };
    const bool has_token = call.request.contains("Authorization: Bearer secret\r\n");
    if (path == "/weights") {
      ++requests_for_weights;
      token_went_elsewhere = has_token;
      return reply(200, contents(folder_ / "model.safetensors"));
    }
    if (!path.starts_with("/us/tiny/resolve/") || (needs_token && !has_token)) return reply(401);
    const fs::path file = folder_ / fs::path(path).filename();
    if (file.extension() == ".safetensors")
      return reply(302, "", fmt::format("Location: http://localhost:{}/weights\r\n", port()));
    reply(fs::exists(file) ? 200 : 404, contents(file));
  }

  fs::path folder_;
  LoopbackServer server_{[this](const auto& call) { answer(call); }};
};

class Hub : public Cli {
 protected:
  std::string stats(const std::string& settings = "", const std::string& name = "us/tiny") const {
    return fmt::format(
        "unset HF_HUB_CACHE HF_HUB_OFFLINE HF_TOKEN HF_TOKEN_PATH; export no_proxy='*' "
        "HF_HOME=home HF_ENDPOINT=http://127.0.0.1:{} {}; reel stats test --encoder {}",
        hub.port(), settings, name);
  }

  FakeHub hub{write_tiny_encoder(dir / "tiny")};
  fs::path snapshot = dir / "home/hub/models--us--tiny/snapshots" / kCommit;
};

TEST_F(Hub, AModelIsDownloadedOnceIntoTheUsualCache) {
  expect_failure(stats("HF_HUB_OFFLINE=1"), 1, "HF_HUB_OFFLINE is set");
  EXPECT_EQ(hub.requests, 0);
  const Result first = shell(stats());
  EXPECT_EQ(first.status, 0) << first.err;
  EXPECT_EQ(first.out, shell("reel stats test --encoder tiny").out);
  EXPECT_TRUE(fs::exists(snapshot / "model.safetensors"));
  hub.requests = 0;
  EXPECT_EQ(shell(stats()).out, first.out);
  EXPECT_EQ(shell(stats("HF_HUB_OFFLINE=1")).out, first.out);
  EXPECT_EQ(hub.requests, 0);
}

TEST_F(Hub, ABrokenDownloadLeavesNoHalfFileAndSaysHowToGoOn) {
  hub.breaks_off = true;
  expect_failure(stats(), 1, "run the command again");
  for (const auto& file : fs::directory_iterator(snapshot))
    EXPECT_EQ(file.path().extension(), ".json");
  hub.breaks_off = false;
  hub.requests = 0;
  EXPECT_EQ(shell(stats()).status, 0);
  EXPECT_EQ(hub.requests, 3);  // a file that it lacks, the redirect and the weights
}

TEST_F(Hub, AFileThatWasWronglyDeniedIsAskedForAgain) {
  fs::rename(dir / "tiny/tokenizer.json", dir / "away");
  expect_failure(stats(), 1, "it has no tokenizer.json");
  fs::rename(dir / "away", dir / "tiny/tokenizer.json");
  EXPECT_EQ(shell(stats()).status, 0);
}

TEST_F(Hub, ATokenGoesToTheHubAlone) {
  hub.needs_token = true;
  expect_failure(stats(), 1, "a private one needs HF_TOKEN");
  EXPECT_EQ(shell(stats("HF_TOKEN=secret")).status, 0);
  EXPECT_EQ(hub.requests_for_weights, 1);
  EXPECT_FALSE(hub.token_went_elsewhere);
}

TEST_F(Hub, ATokenLosesTheWhiteSpaceAroundIt) {
  hub.needs_token = true;
  const Result result = shell(stats("HF_TOKEN=' secret\n'"));
  EXPECT_EQ(result.status, 0) << result.err;
}

TEST_F(Hub, AnotherArchitectureIsRefusedBeforeItsWeightsCome) {
  write_tiny_encoder(dir / "tiny", "bert", R"({"config.json": {"model_type": "t5"}})");
  expect_failure(stats(), 1, "its architecture is t5");
  expect_failure(stats("", "us/../tiny"), 1, "there is no such folder");
  EXPECT_EQ(hub.requests_for_weights, 0);
}

}  // namespace
}  // namespace reel
