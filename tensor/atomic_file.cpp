#include <fcntl.h>
#include <reel/kernels/error.h>
#include <reel/tensor/atomic_file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>
#include <system_error>
#include <utility>

namespace reel {

namespace fs = std::filesystem;

AtomicFile::AtomicFile(const fs::path& path) : path_(path) {
  std::error_code error;
  target_ =
      fs::weakly_canonical(fs::absolute(path, error), error);  // write through a symbolic link
  if (error) throw Error("cannot write {}: {}", path_.string(), error.message());
  const fs::file_status existing = fs::status(target_, error);
  if (!target_.has_filename() || (fs::exists(existing) && !fs::is_regular_file(existing))) {
    throw Error("cannot write {}: it is a folder or a device, not a file", path_.string());
  }
  temporary_ = target_.parent_path() / fmt::format(".reel-{:08x}.part", std::random_device()());
  // A file that is replaced keeps its permissions, and is never more open while it is written.
  const auto mode = fs::exists(existing) ? static_cast<mode_t>(existing.permissions()) : 0666;
  descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor_ < 0) fail();
  if (fs::exists(existing)) ::fchmod(descriptor_, mode);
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
  if (folder < 0) return;
  ::fsync(folder);
  ::close(folder);
}

void AtomicFile::fail() const {
  throw Error("cannot write {}: {}", path_.string(), std::generic_category().message(errno));
}

}  // namespace reel
