// The format: the header's length as a little-endian 64-bit number; the header, a JSON object that
// gives each tensor's type, shape and range of bytes; then the bytes, with no gaps.

#include <reel/tensor/atomic_file.h>
#include <reel/tensor/safetensors.h>

#include <algorithm>
#include <bit>
#include <fstream>
#include <nlohmann/json.hpp>

namespace reel {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint64_t kMaxHeaderBytes = 100'000'000;  // the format's own limit
constexpr const char* kMetadata = "__metadata__";
constexpr std::array<std::string_view, 3> kTypeNames = {"F32", "F64", "I32"};  // by DType
constexpr std::string_view kByteName = "I8";

struct Entry {
  std::string name;
  std::optional<DType> type;  // none for bytes
  Shape shape;
  std::array<Index, 2> range;
};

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

Entry parse_entry(const std::string& name, const nlohmann::json& fields) {
  const auto type_name = fields.at("dtype").get<std::string>();
  const auto* known = std::ranges::find(kTypeNames, type_name);
  if (known == kTypeNames.end() && type_name != kByteName) {
    throw Error("tensor {} has the unsupported type {}", in_quotes(name), in_quotes(type_name));
  }
  Entry entry{name, std::nullopt, Shape(whole_numbers<std::vector<Index>>(fields.at("shape"))),
              whole_numbers<std::array<Index, 2>>(fields.at("data_offsets"))};
  if (type_name != kByteName) entry.type = static_cast<DType>(known - kTypeNames.begin());
  const auto [begin, end] = entry.range;
  if (begin < 0 || end < begin ||
      end - begin != entry.shape.count() * (entry.type ? size_of(*entry.type) : 1)) {
    throw Error("tensor {} has shape {}, which its bytes do not match", in_quotes(name),
                entry.shape.text());
  }
  return entry;
}

/// In the file's order, having checked that they fill its `data_bytes` exactly.
std::vector<Entry> parse_entries(const nlohmann::json& header, Index data_bytes) {
  std::vector<Entry> entries;
  for (const auto& [name, fields] : header.items()) {
    if (name != kMetadata) entries.push_back(parse_entry(name, fields));
  }
  std::ranges::sort(entries, {}, &Entry::range);
  Index end = 0;
  for (const Entry& entry : entries) {
    if (entry.range[0] != end) {
      throw Error("tensor {} does not follow the one before", in_quotes(entry.name));
    }
    end = entry.range[1];
  }
  if (end != data_bytes) {
    throw Error("it is {}: its tensors take {} bytes, and it has {}",
                end > data_bytes ? "cut short" : "too long", end, data_bytes);
  }
  return entries;
}

void read_bytes(std::istream& in, void* to, std::size_t count) {
  if (!in.read(static_cast<char*>(to), static_cast<std::streamsize>(count))) {
    throw Error("it cannot be read to its end");
  }
}

template <class T>
Tensor read_tensor(Context& context, std::istream& in, const Shape& shape) {
  // In pieces, so that a large tensor is not held twice.
  constexpr Index kPiece = Index{1} << 15;
  const Tensor flat = Tensor::lasting(context, {shape.count()},
                                      std::same_as<T, int> ? DType::i32 : context.device().real());
  std::vector<T> values;
  for (Index at = 0; at < flat.count(); at += kPiece) {
    const Scope scope(context);
    values.resize(std::min(kPiece, flat.count() - at));
    read_bytes(in, values.data(), values.size() * sizeof(T));
    const Tensor piece = flat.slice(0, at, at + std::ssize(values));
    if (size_of(flat.type()) == Index{sizeof(T)}) {
      context.backend().upload(piece.data(), values.data(), piece.count() * size_of(flat.type()));
    } else {
      piece.assign(Tensor::from(context, piece.shape(), values));
    }
  }
  return flat.reshape(shape);
}

TensorFile read_file(Context& context, const std::filesystem::path& path) {
  std::error_code error;
  if (std::filesystem::is_other(path, error)) throw Error("it is a pipe or a device, not a file");
  const std::uint64_t file_bytes = std::filesystem::file_size(path, error);
  if (error) throw Error("{}", error.message());
  if (file_bytes == 0) throw Error("it is empty");
  std::ifstream in(path, std::ios::binary);
  if (!in) throw Error("{}", std::generic_category().message(errno));

  std::uint64_t header_bytes = 0;
  if (file_bytes >= sizeof header_bytes) read_bytes(in, &header_bytes, sizeof header_bytes);
  if (header_bytes > kMaxHeaderBytes || header_bytes == 0 || in.peek() != '{') {
    throw Error("it is not a safetensors file");
  }
  if (header_bytes > file_bytes - sizeof header_bytes) throw Error("it is cut short in its header");
  std::string text(header_bytes, ' ');
  read_bytes(in, text.data(), text.size());
  const auto header = nlohmann::json::parse(text);

  TensorFile file;
  if (header.contains(kMetadata)) header[kMetadata].get_to(file.metadata);
  const auto data_bytes = static_cast<Index>(file_bytes - sizeof header_bytes - header_bytes);
  for (const Entry& entry : parse_entries(header, data_bytes)) {
    if (!entry.type) {
      ByteTensor& bytes =
          file.bytes[entry.name] = {entry.shape, std::vector<std::int8_t>(entry.shape.count())};
      read_bytes(in, bytes.values.data(), bytes.values.size());
      continue;
    }
    auto* read = read_tensor<float>;
    if (entry.type == DType::f64) read = read_tensor<double>;
    if (entry.type == DType::i32) read = read_tensor<int>;
    file.tensors[entry.name] = read(context, in, entry.shape);
  }
  return file;
}

}  // namespace

void save_safetensors(const std::filesystem::path& path, const TensorFile& file) {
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

  AtomicFile out(path);
  out.write({reinterpret_cast<const char*>(&header_bytes), sizeof header_bytes});
  out.write(text);
  for (const auto& [name, tensor] : file.tensors) {
    std::string bytes(tensor.count() * size_of(tensor.type()), '\0');
    tensor.context().backend().download(bytes.data(), tensor.contiguous().data(),
                                        std::ssize(bytes));
    out.write(bytes);
  }
  for (const auto& [name, bytes] : file.bytes) {
    out.write({reinterpret_cast<const char*>(bytes.values.data()), bytes.values.size()});
  }
  out.commit();
}

TensorFile load_safetensors(Context& context, const std::filesystem::path& path) {
  try {
    return read_file(context, path);
  } catch (const Error& error) {
    throw Error("cannot load {}: {}", path.string(), error.what());
  } catch (const nlohmann::json::exception&) {
    throw Error("cannot load {}: its header is damaged", path.string());
  }
}

}  // namespace reel
