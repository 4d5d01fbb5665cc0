#include <fmt/format.h>
#include <reel/tasks/data/write.h>
#include <reel/tensor/atomic_file.h>
#include <zlib.h>

#include <algorithm>
#include <list>

#include "data/fit.h"
#include "data/limits.h"
#include "data/output_folder.h"

namespace reel {
namespace {

namespace fs = std::filesystem;

Format choose_format(const fs::path& path, const std::string& name) {
  const bool is_folder = !path.has_filename() || fs::is_directory(path);
  for (const Format& format : formats()) {
    const bool fits = is_folder ? format.main_file != nullptr
                                : std::ranges::count(format.endings, ending_of(path)) > 0;
    if (format.write != nullptr && (name.empty() ? fits : format.name == name)) return format;
  }
  const std::vector<std::string> names = writable_format_names();
  if (!name.empty()) throw Error("cannot write {:?}; --to takes {}", name, fmt::join(names, ", "));
  throw Error("{}: its ending names no format; --to takes {}", path.string(),
              fmt::join(names, ", "));
}

std::string gzipped(std::string& bytes) {
  constexpr int kGzipWindow = 15 + 16, kMemoryLevel = 8;
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, kMemoryLevel,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw Error("cannot start to compress");
  }
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  const int status = deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  if (status != Z_STREAM_END) throw Error("cannot compress");
  return packed;
}

/// All of a folder's files are whole before any takes its name.
void save(Output& output, const fs::path& path) {
  std::optional<OutputFolder> folder;
  if (!output.front().name.empty()) folder.emplace(path);
  std::list<AtomicFile> files;
  for (auto& [name, bytes] : output) {
    if (!bytes) continue;
    const fs::path target = name.empty() ? path : path / name;
    if (bytes->size() > kMaxFileBytes) {
      throw Error("{}: would hold more than {} GiB, the limit for a file", target.string(),
                  kMaxFileBytes >> 30);
    }
    if (target.extension() == ".gz") bytes = gzipped(*bytes);
    files.emplace_back(target).write(*bytes);
  }
  for (AtomicFile& file : files) file.commit();
  for (const auto& [name, bytes] : output) {
    if (!bytes) fs::remove(path / name);
  }
  if (folder) folder->keep();
}

std::vector<std::string> write_as(const Format& format, Dataset data, const fs::path& path) {
  NoteCounts losses;
  fit_to(format, data, losses);
  Output output = format.write(data, losses);
  std::vector<std::string> lines;
  lines.reserve(losses.kinds.size());
  for (const auto& [what, place, count] : losses.kinds) {
    lines.push_back(fmt::format("{} cannot hold {}: {}{}", format.name, what, count,
                                place.empty() ? "" : ", the first at " + place));
  }
  if (data.examples.empty() && is_empty(data.hints)) {
    throw Error("{}: there is nothing to write{}{}", path.string(), lines.empty() ? "" : "; ",
                fmt::join(lines, "; "));
  }
  save(output, path);
  return lines;
}

}  // namespace

std::vector<std::string> write_dataset(const Dataset& data, const fs::path& path,
                                       const std::string& format) {
  try {
    return write_as(choose_format(path, format), data, path);
  } catch (const fs::filesystem_error& error) {
    throw Error("cannot write {}: {}", path.string(), error.code().message());
  }
}

std::vector<std::string> writable_format_names() {
  std::vector<std::string> names;
  for (const Format& format : formats()) {
    if (format.write != nullptr) names.emplace_back(format.name);
  }
  return names;
}

}  // namespace reel
