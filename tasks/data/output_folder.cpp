#include "data/output_folder.h"

#include <fcntl.h>
#include <reel/kernels/error.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace reel {

namespace fs = std::filesystem;

OutputFolder::OutputFolder(const fs::path& path) {
  std::error_code error;
  for (fs::path folder = path; folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::symlink_status(folder, error).type() != fs::file_type::not_found) break;
    made_.push_back(folder);
  }
  fs::create_directories(path, error);
  if (!error && ::faccessat(AT_FDCWD, path.c_str(), W_OK | X_OK, AT_EACCESS) != 0)
    error.assign(errno, std::generic_category());
  if (!error) return;
  remove_made();
  throw Error("cannot write {}: {}", path.string(), error.message());
}

void OutputFolder::keep() {
  for (const fs::path& folder : std::exchange(made_, {})) {
    const int above = ::open((folder / "..").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (above < 0) continue;
    ::fsync(above);
    ::close(above);
  }
}

void OutputFolder::remove_made() noexcept {
  for (const fs::path& folder : made_) ::rmdir(folder.c_str());
}

}  // namespace reel
