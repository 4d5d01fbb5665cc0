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

struct Entry {
  std::string name;
  DType type;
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
  if (known == kTypeNames.end()) {
    throw Error("tensor {} has the unsupported type {}", in_quotes(name), in_quotes(type_name));
  }
  Entry entry{name, static_cast<DType>(known - kTypeNames.begin()),
              Shape(whole_numbers<std::vector<Index>>(fields.at("shape"))),
              whole_numbers<std::array<Index, 2>>(fields.at("data_offsets"))};
  const auto [begin, end] = entry.range;
  if (begin < 0 || end < begin || end - begin != entry.shape.count() * size_of(entry.type)) {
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
  constexpr Index kPiece = Index{1} << 16;
  const Tensor flat = Tensor::lasting(context, {shape.count()},
                                      std::same_as<T, int> ? DType::i32 : context.device().real());
  std::vector<T> values;
  for (Index at = 0; at < flat.count(); at += kPiece) {
    const Scope scope(context);
    values.resize(std::min(kPiece, flat.count() - at));
    read_bytes(in, values.data(), values.size() * sizeof(T));
    flat.slice(0, at, at + std::ssize(values))
        .assign(Tensor::from(context, {std::ssize(values)}, values));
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
  for (const auto& [name, tensor] : file.tensors) {
    if (name == kMetadata) throw Error("a tensor cannot be named {}", name);
    const Index begin = std::exchange(end, end + tensor.count() * size_of(tensor.type()));
    const auto sizes = tensor.shape().sizes();
    header[name] = {{"dtype", kTypeNames[static_cast<std::size_t>(tensor.type())]},
                    {"shape", std::vector(sizes.begin(), sizes.end())},
                    {"data_offsets", {begin, end}}};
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
