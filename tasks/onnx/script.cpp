#include "onnx/script.h"

#include <fmt/format.h>
#include <reel/tensor/atomic_file.h>
#include <zlib.h>

#include <fstream>

namespace reel::onnx {
namespace {

constexpr std::string_view kScript =
#include "script.inc"
    ;

/// A first line that no longer fits once the rest is edited.
std::string heading_of(std::string_view script) {
  return fmt::format(
      "# reel export replaces this file only while the rest has the CRC-32 {:08x}.\n",
      crc32_z(0, reinterpret_cast<const Bytef*>(script.data()), script.size()));
}

bool is_untouched_copy(const std::filesystem::path& path) {
  constexpr std::size_t kMostBytes = 1 << 20;
  if (!is_regular_file(path) || file_size(path) > kMostBytes) return false;
  std::ifstream in(path, std::ios::binary);
  const std::string text(std::istreambuf_iterator<char>(in), {});
  return text.starts_with(heading_of(std::string_view(text).substr(text.find('\n') + 1)));
}

}  // namespace

bool write_script(const std::filesystem::path& path) {
  if (exists(symlink_status(path)) && !is_untouched_copy(path)) return false;
  AtomicFile file(path);
  file.write(heading_of(kScript));
  file.write(kScript);
  file.commit();
  return true;
}

}  // namespace reel::onnx
