#include <fcntl.h>
#include <reel/kernels/error.h>
#include <reel/tensor/atomic_file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>
#include <system_error>
#include <tuple>
#include <utility>

namespace reel {

namespace fs = std::filesystem;

namespace {

/// Where symbolic links lead, even to a file that is not there yet.
fs::path target_of(const fs::path& path) {
  constexpr int kMostLinks = 40;  // as Linux has it
  fs::path target = fs::weakly_canonical(fs::absolute(path));
  for (int links = 0; fs::is_symlink(target); ++links) {
    if (links == kMostLinks) throw fs::filesystem_error("", {ELOOP, std::generic_category()});
    target = fs::weakly_canonical(target.parent_path() / fs::read_symlink(target));
  }
  return target;
}

}  // namespace

AtomicFile::AtomicFile(const fs::path& path) : path_(path) {
  try {
    target_ = target_of(path);
  } catch (const fs::filesystem_error& error) {
    throw Error("cannot write {}: {}", path_.string(), error.code().message());
  }
  struct stat old{};
  const bool replaces = ::stat(target_.c_str(), &old) == 0;
  if (!target_.has_filename() || (replaces && !S_ISREG(old.st_mode))) {
    throw Error("cannot write {}: it is a folder or a device, not a file", path_.string());
  }
  // Renaming asks only the folder, and would replace a file that its owner has made read-only.
  if (replaces && ::faccessat(AT_FDCWD, target_.c_str(), W_OK, AT_EACCESS) != 0) fail();
  temporary_ = target_.parent_path() / fmt::format(".reel-{:08x}.part", std::random_device()());
  // A file that is replaced keeps its permissions, and is never more open while it is written.
  const mode_t mode = replaces ? old.st_mode & ACCESSPERMS : DEFFILEMODE;
  descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor_ < 0) fail();
  if (!replaces) return;
  std::ignore = ::fchown(descriptor_, old.st_uid, old.st_gid);  // only root may give a file away
  ::fchmod(descriptor_, mode);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(written);
  }
}

// The contents reach the disk before the name does, so that a crash leaves the old file or the new.
void AtomicFile::commit() {
  if (::fsync(descriptor_) != 0 || std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
  ::close(std::exchange(descriptor_, -1));
  const int folder = ::open(target_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;  // one that may be written but not read
  const int cause = ::fsync(folder) == 0 ? 0 : errno;
  ::close(folder);
  if (cause != 0 && cause != EINVAL) {  // some file systems cannot sync a folder
    throw Error("{} is written, but may not have reached the disk: {}", path_.string(),
                std::generic_category().message(cause));
  }
}

void AtomicFile::fail() const {
  throw Error("cannot write {}: {}", path_.string(), std::generic_category().message(errno));
}

}  // namespace reel
