#include "data/text_file.h"

#include <iconv.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <system_error>
#include <type_traits>

#include "data/limits.h"
#include "text/utf8.h"

namespace reel {
namespace {

namespace fs = std::filesystem;

constexpr unsigned kChunkBytes = 1 << 16;

void check_size(const fs::path& path, std::uintmax_t bytes) {
  if (bytes > kMaxFileBytes) {
    throw Error("{}: holds more than {} GiB, the limit for a file; split it", path.string(),
                kMaxFileBytes >> 30);
  }
}

std::string system_message() { return std::generic_category().message(errno); }

/// Text shrinks to a tenth or so. Only one thing said again and again shrinks a thousandfold.
void check_expansion(const fs::path& path, gzFile file, std::size_t bytes) {
  if (bytes <= kFreeGzipBytes) return;
  const z_off_t packed = gzoffset(file);  // which a pipe does not tell
  if (packed >= 0 && bytes - kFreeGzipBytes > kMaxGzipRatio * static_cast<std::size_t>(packed)) {
    throw Error("{}: expands more than {} times, the limit for gzip; gunzip it if that is right",
                path.string(), kMaxGzipRatio);
  }
}

/// With `stops_at_nul`, a binary file is read no further than it takes to show that.
std::string read_bytes(const fs::path& path, bool stops_at_nul) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) throw Error("{}: cannot open it: {}", path.string(), system_message());
  if (fs::is_regular_file(path)) check_size(path, fs::file_size(path));

  std::string bytes;
  std::string chunk(kChunkBytes, '\0');
  for (int size = 0; (size = gzread(file.get(), chunk.data(), kChunkBytes)) > 0;) {
    check_size(path, bytes.size() + static_cast<std::size_t>(size));
    const std::string_view more(chunk.data(), static_cast<std::size_t>(size));
    bytes += more;
    check_expansion(path, file.get(), bytes.size());
    // In gzip a NUL may be damage, which only the checksum at the end can show.
    if (stops_at_nul && gzdirect(file.get()) != 0 && more.contains('\0')) break;
  }
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status == Z_ERRNO) throw Error("{}: cannot read it: {}", path.string(), system_message());
  if (status == Z_BUF_ERROR) throw Error("{}: the gzip data is cut short", path.string());
  if (status != Z_OK) throw Error("{}: the gzip data is damaged", path.string());
  return bytes;
}

/// Appends the UTF-8 for `bytes` to `text`. Stops, and returns false, at the first invalid byte.
bool convert(std::string& bytes, const std::string& encoding, std::string& text) {
  iconv_t handle = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(handle) == -1) {
    throw Error("unknown --encoding {:?}; `iconv --list` names the known ones", encoding);
  }
  const std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> owner(handle,
                                                                                iconv_close);

  text.reserve(bytes.size());
  std::string chunk(kChunkBytes, '\0');
  char* in = bytes.data();
  std::size_t in_left = bytes.size();
  for (bool flushed = false; !flushed;) {
    flushed = in_left == 0;  // a last call, with no input, yields any letter that iconv held back
    char* out = chunk.data();
    std::size_t out_left = chunk.size();
    const std::size_t result = iconv(handle, flushed ? nullptr : &in, &in_left, &out, &out_left);
    const bool invalid = result == static_cast<std::size_t>(-1) && errno != E2BIG;
    text.append(chunk.data(), out);
    if (invalid) return false;
  }
  // glibc lets through code points beyond Unicode's last.
  const std::size_t converted = text.size();
  text.resize(valid_length(text));
  return text.size() == converted;
}

/// Makes every line end LF, and drops a BOM at the start of any line: joined files have several.
void tidy_lines(std::string& text) {
  constexpr std::string_view kBom = "\xEF\xBB\xBF";
  std::size_t size = 0;
  for (std::string_view rest = text; !rest.empty();) {
    if ((size == 0 || text[size - 1] == '\n') && rest.starts_with(kBom)) {
      rest.remove_prefix(kBom.size());
      continue;
    }
    const char byte = rest.front();
    // CR CR LF is what a Windows program makes of text that already had CRLF.
    rest.remove_prefix(rest.starts_with("\r\r\n") ? 3 : rest.starts_with("\r\n") ? 2 : 1);
    text[size++] = byte == '\r' ? '\n' : byte;
  }
  text.resize(size);
}

int last_line(std::string_view text) {
  return 1 + static_cast<int>(std::count(text.begin(), text.end(), '\n'));
}

}  // namespace

std::string TextFile::place(int line) const { return fmt::format("{}:{}", path.string(), line); }

TextFile read_text_file(const fs::path& path, const ReadOptions& options) {
  if (options.on_file) options.on_file(path);
  const std::string& encoding = options.encoding;
  std::string bytes = read_bytes(path, encoding == "UTF-8");
  TextFile file = {.path = path};
  const bool valid = convert(bytes, encoding, file.text);
  tidy_lines(file.text);

  const std::size_t nul = file.text.find('\0');
  if (valid && nul == std::string::npos) return file;

  const std::string place = file.place(last_line(std::string_view(file.text).substr(0, nul)));
  if (bytes.contains('\0')) {
    throw BinaryFile("{}: not {} text: binary, or in need of an --encoding such as UTF-16", place,
                     encoding);
  }
  throw Error("{}: not valid {}; name the file's encoding, as in --encoding windows-1252", place,
              encoding);
}

fs::path plain_name(const fs::path& path) {
  return path.extension() == ".gz" ? path.stem() : path.filename();
}

std::string ending_of(const fs::path& path) {
  std::string ending = plain_name(path).extension().string();
  for (char& c : ending) {
    if ('A' <= c && c <= 'Z') c += 'a' - 'A';
  }
  return ending;
}

}  // namespace reel
