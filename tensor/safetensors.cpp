// The format: the header's length as a little-endian 64-bit number; the header, a JSON object that
// gives each tensor's type, shape and range of bytes; then the bytes, with no gaps.

#include <reel/tensor/atomic_file.h>
#include <reel/tensor/safetensors.h>

#include <algorithm>
#include <bit>
#include <nlohmann/json.hpp>

namespace reel {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint64_t kMaxHeaderBytes = 100'000'000;  // the format's own limit
constexpr const char* kMetadata = "__metadata__";
constexpr std::array<std::string_view, 3> kTypeNames = {"F32", "F64", "I32"};  // by DType
constexpr std::string_view kByteName = "I8";

using Stored = SafetensorsReader::Stored;

/// In quotes and on one line, whatever the file put in it.
std::string in_quotes(const std::string& text) { return nlohmann::json(text).dump(); }

/// Refuses fractions, which the JSON library would quietly cut down.
template <class List>
List whole_numbers(const nlohmann::json& list) {
  for (const nlohmann::json& item : list) {
    if (!item.is_number_integer()) throw Error("its header is damaged");
  }
  return list.get<List>();
}

Stored parse_entry(const std::string& name, const nlohmann::json& fields) {
  const auto type_name = fields.at("dtype").get<std::string>();
  const auto* known = std::ranges::find(kTypeNames, type_name);
  Stored entry{std::nullopt, Shape(whole_numbers<std::vector<Index>>(fields.at("shape"))),
               whole_numbers<std::array<Index, 2>>(fields.at("data_offsets"))};
  if (known != kTypeNames.end()) {
    entry.type = static_cast<DType>(known - kTypeNames.begin());
  } else if (type_name != kByteName) {
    entry.unreadable =
        fmt::format("tensor {} has the unsupported type {}", in_quotes(name), in_quotes(type_name));
  }
  const auto [begin, end] = entry.range;
  if (begin < 0 || end < begin ||
      (entry.unreadable.empty() &&
       end - begin != entry.shape.count() * (entry.type ? size_of(*entry.type) : 1))) {
    throw Error("tensor {} has shape {}, which its bytes do not match", in_quotes(name),
                entry.shape.text());
  }
  return entry;
}

/// Throws unless the tensors fill the file's `data_bytes` exactly.
void check_ranges(const std::map<std::string, Stored>& contents, Index data_bytes) {
  std::vector<std::pair<std::array<Index, 2>, std::string>> ranges;
  ranges.reserve(contents.size());
  for (const auto& [name, stored] : contents) ranges.emplace_back(stored.range, name);
  std::ranges::sort(ranges);
  Index end = 0;
  for (const auto& [range, name] : ranges) {
    if (range[0] != end) throw Error("tensor {} does not follow the one before", in_quotes(name));
    end = range[1];
  }
  if (end != data_bytes) {
    throw Error("it is {}: its tensors take {} bytes, and it has {}",
                end > data_bytes ? "cut short" : "too long", end, data_bytes);
  }
}

void read_bytes(std::istream& in, void* to, std::size_t count) {
  if (!in.read(static_cast<char*>(to), static_cast<std::streamsize>(count))) {
    throw Error("it cannot be read to its end");
  }
}

}  // namespace

SafetensorsReader::SafetensorsReader(const std::filesystem::path& path) {
  std::error_code error;
  if (std::filesystem::is_other(path, error)) throw Error("it is a pipe or a device, not a file");
  const std::uint64_t file_bytes = std::filesystem::file_size(path, error);
  if (error) throw Error("{}", error.message());
  if (file_bytes == 0) throw Error("it is empty");
  in_.open(path, std::ios::binary);
  if (!in_) throw Error("{}", std::generic_category().message(errno));

  std::uint64_t header_bytes = 0;
  if (file_bytes >= sizeof header_bytes) read_bytes(in_, &header_bytes, sizeof header_bytes);
  if (header_bytes > kMaxHeaderBytes || header_bytes == 0 || in_.peek() != '{') {
    throw Error("it is not a safetensors file");
  }
  if (header_bytes > file_bytes - sizeof header_bytes) throw Error("it is cut short in its header");
  std::string text(header_bytes, ' ');
  read_bytes(in_, text.data(), text.size());
  // The format pads with spaces alone. The JSON library would also stop at a NUL.
  if (text[text.find_last_not_of(' ')] != '}' || text.contains('\0'))
    throw Error("its header is damaged");
  try {
    const auto header = nlohmann::json::parse(text);
    for (const auto& [name, fields] : header.items()) {
      if (name == kMetadata) {
        fields.get_to(metadata_);
      } else {
        contents_[name] = parse_entry(name, fields);
      }
    }
  } catch (const nlohmann::json::exception&) {
    throw Error("its header is damaged");
  }
  data_start_ = static_cast<Index>(sizeof header_bytes + header_bytes);
  check_ranges(contents_, static_cast<Index>(file_bytes) - data_start_);
}

/// Calls `visit(first element, values)`. A piece stays in the cache, and nothing is held twice.
template <class F>
void SafetensorsReader::for_each_piece(const Stored& stored, Witness witness, const F& visit) {
  const auto read_as = [&]<class T>(T) {
    constexpr Index kPiece = (Index{1} << 16) / Index{sizeof(T)};
    std::vector<T> piece;
    in_.seekg(data_start_ + stored.range[0]);
    for (Index at = 0; at < stored.shape.count(); at += kPiece) {
      piece.resize(std::min(kPiece, stored.shape.count() - at));
      read_bytes(in_, piece.data(), piece.size() * sizeof(T));
      witness({reinterpret_cast<const char*>(piece.data()), piece.size() * sizeof(T)});
      visit(at, piece);
    }
  };
  stored.type ? with_type(*stored.type, read_as) : read_as(std::int8_t{});
}

Tensor SafetensorsReader::tensor(Context& context, const Stored& stored, Witness witness) {
  if (!stored.unreadable.empty()) throw Error("{}", stored.unreadable);
  if (!stored.type) throw Error("a device has no I8 tensors");
  const DType type = stored.type == DType::i32 ? DType::i32 : context.device().real();
  const Tensor flat = Tensor::lasting(context, {stored.shape.count()}, type);
  for_each_piece(stored, witness, [&]<class T>(Index at, const std::vector<T>& values) {
    const Scope scope(context);
    const Tensor piece = flat.slice(0, at, at + std::ssize(values));
    if (stored.type == type) {
      context.backend().upload(piece.data(), values.data(), piece.count() * size_of(type));
    } else if constexpr (Element<T>) {
      piece.assign(Tensor::from(context, piece.shape(), values));
    }
  });
  return flat.reshape(stored.shape);
}

template <class T>
std::vector<T> SafetensorsReader::values(const Stored& stored, Witness witness) {
  if (!stored.unreadable.empty()) throw Error("{}", stored.unreadable);
  std::vector<T> all;
  all.reserve(stored.shape.count());
  kernels::prepare_to_fill(all.data(), stored.shape.count() * Index{sizeof(T)});
  for_each_piece(stored, witness,
                 [&](Index /*at*/, const auto& values) { all.append_range(values); });
  return all;
}

template std::vector<float> SafetensorsReader::values(const Stored&, Witness);
template std::vector<int> SafetensorsReader::values(const Stored&, Witness);
template std::vector<std::int8_t> SafetensorsReader::values(const Stored&, Witness);

void visit_bytes(const Tensor& tensor, FunctionRef<std::string_view> visit) {
  constexpr Index kPiece = 1 << 18;  // stays in the cache
  const Tensor dense = tensor.contiguous();
  const Index size = dense.count() * size_of(dense.type());
  std::string piece;
  for (Index at = 0; at < size; at += kPiece) {
    piece.resize(std::min(kPiece, size - at));
    dense.context().backend().download(piece.data(), static_cast<const char*>(dense.data()) + at,
                                       std::ssize(piece));
    visit(piece);
  }
}

void save_safetensors(const std::filesystem::path& path, const TensorFile& file) {
  AtomicFile out(path);
  write_safetensors(out, file);
  out.commit();
}

void write_safetensors(AtomicFile& out, const TensorFile& file) {
  const std::filesystem::path& path = out.path();
  nlohmann::json header = nlohmann::json::object();
  if (!file.metadata.empty()) header[kMetadata] = file.metadata;
  Index end = 0;
  const auto describe = [&](const std::string& name, std::string_view type, const Shape& shape,
                            Index bytes) {
    if (name == kMetadata) throw Error("a tensor cannot be named {}", name);
    if (header.contains(name)) throw Error("two tensors are named {}", name);
    const Index begin = std::exchange(end, end + bytes);
    header[name] = {{"dtype", type},
                    {"shape", std::vector(shape.sizes().begin(), shape.sizes().end())},
                    {"data_offsets", {begin, end}}};
  };
  for (const auto& [name, tensor] : file.tensors) {
    describe(name, kTypeNames[static_cast<std::size_t>(tensor.type())], tensor.shape(),
             tensor.count() * size_of(tensor.type()));
  }
  for (const auto& [name, bytes] : file.bytes) {  // last, so that the others stay aligned
    if (std::ssize(bytes.values) != bytes.shape.count())
      throw Error("{} does not fill its shape", name);
    describe(name, kByteName, bytes.shape, bytes.shape.count());
  }
  std::string text;
  try {
    text = header.dump();
  } catch (const nlohmann::json::type_error&) {
    throw Error("cannot write {}: its names and metadata must be UTF-8", path.string());
  }
  text.resize(round_up(std::ssize(text), 8), ' ');  // so that the tensors are aligned
  const std::uint64_t header_bytes = text.size();
  if (header_bytes > kMaxHeaderBytes) {
    throw Error("cannot write {}: its metadata is over the format's 100 MB", path.string());
  }

  out.write({reinterpret_cast<const char*>(&header_bytes), sizeof header_bytes});
  out.write(text);
  for (const auto& [name, tensor] : file.tensors)
    visit_bytes(tensor, [&](std::string_view bytes) { out.write(bytes); });
  for (const auto& [name, bytes] : file.bytes) {
    out.write({reinterpret_cast<const char*>(bytes.values.data()), bytes.values.size()});
  }
}

TensorFile load_safetensors(Context& context, const std::filesystem::path& path) {
  try {
    SafetensorsReader reader(path);
    TensorFile file{reader.metadata()};
    const auto ignore = [](std::string_view /*bytes*/) {};
    for (const auto& [name, stored] : reader.contents()) {
      if (stored.type) {
        file.tensors[name] = reader.tensor(context, stored, ignore);
      } else {
        file.bytes[name] = {stored.shape, reader.values<std::int8_t>(stored, ignore)};
      }
    }
    return file;
  } catch (const Error& error) {
    throw Error("cannot load {}: {}", path.string(), error.what());
  }
}

}  // namespace reel
