#include "downloads/download.h"

#include <reel/kernels/error.h>
#include <reel/tensor/atomic_file.h>
#include <sha2.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "encoder/http.h"

namespace reel::downloads {
namespace {

namespace fs = std::filesystem;

constexpr long kOk = 200;
constexpr long kPatienceSeconds = 30;

using HexDigest = std::array<char, SHA256_DIGEST_STRING_LENGTH>;

std::string sha256_of_bytes(std::string_view bytes) {
  HexDigest digest;
  return SHA256Data(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(),
                    digest.data());
}

std::string sha256_of_file(const fs::path& path) {
  HexDigest digest;
  if (SHA256File(path.c_str(), digest.data()) == nullptr)
    throw Error("cannot read {}: {}", path.string(), std::generic_category().message(errno));
  return digest.data();
}

/// Unlike `fs::exists`, this counts a link that leads nowhere.
bool is_taken(const fs::path& path) {
  std::error_code unreachable;  // which writing there reports
  return fs::exists(fs::symlink_status(path, unreachable));
}

void expect_unchanged(const fs::path& path, const PinnedFile& file) {
  if (fs::is_regular_file(path) && static_cast<Index>(fs::file_size(path)) == file.bytes &&
      sha256_of_file(path) == file.sha256)
    return;
  throw Error("{} is not the published file, and is left as it is; move it, or name another folder",
              path.string());
}

/// Tries the first part of the path that is not there yet, and so makes no folder.
void expect_writable(fs::path path) {
  while (path.has_parent_path() && !is_taken(path.parent_path())) path = path.parent_path();
  const AtomicFile trial(path);
}

struct Wanted {
  PinnedFile file;
  std::string url;
};

std::vector<Wanted> missing_files(const PublicSet& set, const fs::path& folder,
                                  const std::string& server) {
  std::vector<Wanted> missing;
  for (const auto& [repository, commit, source_folder, files] : set.sources) {
    for (const PinnedFile& file : files) {
      const fs::path path = folder / file.path;
      if (is_taken(path)) {
        expect_unchanged(path, file);
      } else {
        expect_writable(path);
        missing.push_back({file, fmt::format("{}/{}/{}{}/{}", server, repository, commit,
                                             source_folder, file.path)});
      }
    }
  }
  return missing;
}

std::string checked_content(const Wanted& wanted, std::function<void(Index, Index)> on_progress) {
  const auto& [file, url] = wanted;
  try {
    HttpReply reply = send({.url = url,
                            .patience = kPatienceSeconds,
                            .most_bytes = file.bytes,
                            .on_progress = std::move(on_progress)});
    if (reply.status != kOk) throw Error("the server answered HTTP {}", reply.status);
    if (std::ssize(reply.body) != file.bytes)
      throw Error("it has {} bytes, not {}", reply.body.size(), file.bytes);
    if (sha256_of_bytes(reply.body) != file.sha256) throw Error("its SHA-256 checksum is wrong");
    return std::move(reply.body);
  } catch (const Error& error) {
    throw Error(
        "the download of {} failed ({}), so it was not written; run the command again, which keeps "
        "the files that are whole, or name another server in REEL_DATA_MIRROR",
        url, error.what());
  }
}

}  // namespace

void download(const PublicSet& set, const fs::path& folder, const SetListener& listener) {
  const std::string server =
      server_setting("REEL_DATA_MIRROR", "https://raw.githubusercontent.com");
  const std::vector<Wanted> missing = missing_files(set, folder, server);
  listener.on_note(missing.empty()
                       ? fmt::format("{} is already in {}", set.name, folder.string())
                       : fmt::format("downloading {} to {}", set.name, folder.string()));
  Index done = 0, total = 0;
  for (const Wanted& wanted : missing) total += wanted.file.bytes;
  const auto relay = [&](Index bytes, Index /*announced*/) {
    listener.on_progress(done + bytes, total);
  };
  for (const Wanted& wanted : missing) {
    keep_download(folder / wanted.file.path, checked_content(wanted, relay));
    done += wanted.file.bytes;
  }
  // Hidden, or a reader that is given the whole folder would take it for data.
  const fs::path credit = folder / fmt::format(".{}-credit.txt", set.name);
  if (!is_taken(credit)) keep_download(credit, credit_of(set));
}

}  // namespace reel::downloads
