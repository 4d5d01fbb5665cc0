#include "encoder/hub.h"

#include <re2/re2.h>
#include <reel/kernels/error.h>

#include <fstream>
#include <sstream>

#include "data/lines.h"
#include "encoder/http.h"

namespace reel {
namespace {

namespace fs = std::filesystem;

constexpr long kOk = 200, kUnauthorised = 401, kForbidden = 403, kNotFound = 404;

bool is_on(const char* name) {
  return RE2::FullMatch(environment_setting(name), "(?i)1|on|yes|true");
}

fs::path folder_setting(const char* name, const fs::path& usual) {
  const std::string path = environment_setting(name, usual);
  return path.starts_with("~/") ? environment_setting("HOME") + path.substr(1) : path;
}

fs::path hub_home() {
  return folder_setting("HF_HOME", folder_setting("XDG_CACHE_HOME", "~/.cache") / "huggingface");
}

std::string first_word_of(const fs::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

/// A pasted token often ends in a line break, which libcurl would send as the end of the headers.
std::string users_token() {
  std::string token;
  std::istringstream(environment_setting("HF_TOKEN")) >> token;
  return token.empty() ? first_word_of(folder_setting("HF_TOKEN_PATH", hub_home() / "token"))
                       : token;
}

HttpRequest request_for(std::string url) {
  return {.url = std::move(url),
          .token = is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN") ? "" : users_token(),
          .patience = number_in<int>(environment_setting("HF_HUB_DOWNLOAD_TIMEOUT")).value_or(10)};
}

bool is_commit(const std::string& text) { return RE2::FullMatch(text, "[0-9a-f]{40}"); }

constexpr std::string_view kHowToGoOn =
    "run the command again, which keeps the files that are whole, or give a folder that holds the "
    "model";

HttpReply ask(const HttpRequest& request) {
  try {
    return send(request);
  } catch (const Error& error) {
    throw Error("the download of {} failed ({}); {}", request.url, error.what(), kHowToGoOn);
  }
}

}  // namespace

HubModel::HubModel(const std::string& name, DownloadListener listener)
    : listener_(std::move(listener)) {
  if (!RE2::FullMatch(name, R"((\w[\w.-]*/)?\w[\w.-]*)")) throw Error("there is no such folder");
  std::vector names = {name};
  if (!name.contains('/')) names.insert(names.begin(), "sentence-transformers/" + name);
  for (const std::string& own : names) {
    take_name(own);
    commit_ = first_word_of(cache_ / "refs/main");
    if (is_commit(commit_)) return;
  }
  for (const std::string& own : names) {
    take_name(own);
    if (find_commit()) return;
  }
  throw Error(
      "there is no such folder, and the hub gives no such model; its name there is OWNER/MODEL, "
      "and a private one needs HF_TOKEN");
}

void HubModel::take_name(const std::string& name) {
  name_ = name;
  std::string folder = "models--" + name;
  RE2::Replace(&folder, "/", "--");
  cache_ = folder_setting("HF_HUB_CACHE", hub_home() / "hub") / folder;
}

bool HubModel::find_commit() {
  expect_online("config.json");
  const HttpReply reply = ask(request_for(url_of("main", "config.json")));
  // The hub answers alike for a model that is private and one that does not exist.
  if (reply.status == kUnauthorised || reply.status == kForbidden || reply.status == kNotFound)
    return false;
  if (reply.status != kOk) throw Error("the hub answered HTTP {}; {}", reply.status, kHowToGoOn);
  if (!RE2::PartialMatch(reply.headers, R"((?im)^x-repo-commit: *([0-9a-f]{40})\s)", &commit_)) {
    throw Error("the server did not name the model's commit, as a hub does");
  }
  keep_download(cache_ / "refs/main", commit_);
  return true;
}

std::optional<fs::path> HubModel::fetch(const std::string& file) {
  constexpr Index kMostBytes = Index{1} << 31;
  fs::path path = cache_ / "snapshots" / commit_ / file;
  const fs::path absence = cache_ / ".no_exist" / commit_ / file;
  if (fs::exists(path)) return path;
  if (fs::exists(absence)) return std::nullopt;
  expect_online(file);
  HttpRequest request = request_for(url_of(commit_, file));
  request.most_bytes = kMostBytes;
  if (listener_ && !is_on("HF_HUB_DISABLE_PROGRESS_BARS"))
    request.on_progress = [&](Index done, Index total) { listener_(file, done, total); };
  const HttpReply reply = ask(request);
  if (reply.status == kNotFound) {
    absences_.push_back(absence);
    return std::nullopt;
  }
  if (reply.status != kOk)
    throw Error("the hub answered HTTP {} for {}; {}", reply.status, file, kHowToGoOn);
  keep_download(path, reply.body);
  return path;
}

void HubModel::remember_absences() const {
  for (const fs::path& absence : absences_) keep_download(absence, "");
}

std::string HubModel::url_of(const std::string& revision, const std::string& file) const {
  const std::string hub = server_setting("HF_ENDPOINT", "https://huggingface.co");
  return fmt::format("{}/{}/resolve/{}/{}", hub, name_, revision, file);
}

void HubModel::expect_online(const std::string& file) const {
  if (is_on("HF_HUB_OFFLINE"))
    throw Error("HF_HUB_OFFLINE is set, and its {} is not in {}", file, cache_.string());
}

}  // namespace reel
