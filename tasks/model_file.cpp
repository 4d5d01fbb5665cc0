#include "model_file.h"

#include <libdeflate.h>
#include <reel/tensor/math.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "int8_weights.h"
#include "text/utf8.h"

namespace reel {
namespace {

using nlohmann::json;
using Texts = std::map<std::string, std::string>;

constexpr int kFormatVersion = 1;
constexpr char kStringEnd = '\xFF';  // which UTF-8 never holds
constexpr std::array<std::string_view, 5> kKindNames = {"intents-and-slots", "trigram-or-real",
                                                        "language", "retriever", "questions"};

std::string_view name_of(ModelKind kind) { return kKindNames[static_cast<std::size_t>(kind)]; }

void extend(std::uint32_t& crc, std::string_view bytes) {
  if (!bytes.empty()) crc = libdeflate_crc32(crc, bytes.data(), bytes.size());
}

template <class T>
std::string_view bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// What the header says of a tensor, apart from where it lies.
std::string outline_of(std::optional<DType> type, const Shape& shape) {
  constexpr std::array<std::string_view, 3> kTypeNames = {"F32", "F64", "I32"};  // by DType
  return fmt::format("{} {}", type ? kTypeNames[static_cast<std::size_t>(*type)] : "I8",
                     shape.text());
}

/// The metadata holds the tensors' own checksums, so this one vouches for the whole file.
std::string header_checksum(const Texts& metadata, const Texts& outlines) {
  std::uint32_t crc = 0;
  const auto add = [&](std::string_view name, std::string_view text) {
    for (const std::string_view part : {name, text}) {
      extend(crc, part);
      extend(crc, {&kStringEnd, 1});
    }
  };
  for (const auto& [name, text] : metadata) {
    if (name != "checksum") add(name, text);
  }
  for (const auto& [name, outline] : outlines) add(name, outline);
  return std::to_string(crc);
}

std::string scales_of(const std::string& name) { return name + ".scales"; }

}  // namespace

void refuse_other_weights(const std::filesystem::path& path) {
  try {
    if (SafetensorsReader(path).metadata().contains("reel_format")) return;
  } catch (const Error&) {
    return;  // there are no weights to lose
  }
  throw Error("cannot write {}: it holds weights that are no reel model, and would be lost",
              path.string());
}

ModelWriter::ModelWriter(const Device& device, ModelKind kind) : context_(device) {
  add_field("reel_format", json(kFormatVersion).dump());
  add_field("kind", json(name_of(kind)).dump());
  add_field("int8", json(false).dump());
}

void ModelWriter::add(const Parameters& parameters) {
  for (const auto& [name, parameter] : parameters) {
    const Tensor value = parameter.value().on(context_);
    if (value.rank() != 2 || !parameter.frozen().value_or(kernels::Frozen{}).int8) {
      file_.tensors[name] = value;
      continue;
    }
    Int8Weights rounded = to_int8(value, parameter.updates() == Parameter::Updates::by_rows);
    file_.bytes[name] = std::move(rounded.levels);
    file_.tensors[scales_of(name)] = rounded.scales;
    add_field("int8", json(true).dump());
  }
}

void ModelWriter::add_strings(const std::string& name, std::span<const std::string> strings) {
  ByteTensor& bytes = file_.bytes[name];
  for (const std::string& text : strings) {
    if (valid_length(text) != text.size()) throw Error("a model's {} must be UTF-8", name);
    bytes.values.append_range(text);
    bytes.values.push_back(kStringEnd);
  }
  bytes.shape = {std::ssize(bytes.values)};
}

void ModelWriter::save(const std::filesystem::path& path) {
  refuse_other_weights(path);
  std::map<std::string, std::uint32_t> checksums;
  Texts outlines;
  for (const auto& [name, bytes] : file_.bytes) {
    extend(checksums[name], bytes_of(bytes.values));
    outlines[name] = outline_of(std::nullopt, bytes.shape);
  }
  for (const auto& [name, tensor] : file_.tensors) {
    std::uint32_t& crc = checksums[name];
    visit_bytes(tensor, [&](std::string_view bytes) { extend(crc, bytes); });
    outlines[name] = outline_of(tensor.type(), tensor.shape());
  }
  add_field("tensor_checksums", json(checksums).dump());
  add_field("checksum", header_checksum(file_.metadata, outlines));
  save_safetensors(path, file_);
}

const std::string& ModelFile::Reader::field(const std::string& name) const {
  const auto& metadata = file_.contents_->metadata();
  const auto found = metadata.find(name);
  if (found == metadata.end()) throw Error("its metadata has no {}", name);
  return found->second;
}

const SafetensorsReader::Stored& ModelFile::Reader::stored(const std::string& name) const {
  const auto& contents = file_.contents_->contents();
  const auto found = contents.find(name);
  if (found == contents.end()) throw Error("it has no tensor {}", name);
  return found->second;
}

void ModelFile::Reader::accept(const std::string& name, std::uint32_t checksum) {
  const auto recorded = file_.checksums_.find(name);
  if (recorded == file_.checksums_.end() || recorded->second != checksum)
    throw Error("it is damaged: the checksum of {} does not match", name);
  taken_.insert(name);
}

template <class T>
std::vector<T> ModelFile::Reader::values(const std::string& name) {
  const std::optional<DType> type = stored(name).type;
  if (!type != std::same_as<T, std::int8_t> || (type == DType::i32) != std::same_as<T, int>) {
    throw Error("{} has the wrong type", name);
  }
  std::uint32_t crc = 0;
  std::vector<T> all =
      file_.contents_->values<T>(stored(name), [&](std::string_view bytes) { extend(crc, bytes); });
  accept(name, crc);
  return all;
}

template <Element T>
std::vector<T> ModelFile::Reader::array(const std::string& name) {
  return values<T>(name);
}

template std::vector<float> ModelFile::Reader::array(const std::string&);
template std::vector<int> ModelFile::Reader::array(const std::string&);

std::vector<float> ModelFile::Reader::vectors(const std::string& name) {
  std::vector<float> all = values<float>(name);
  if (!std::ranges::all_of(all, [](float value) { return std::abs(value) < 1e9F; }))
    throw Error("its {} are damaged", name);
  return all;
}

Tensor ModelFile::Reader::reals(const std::string& name) {
  if (stored(name).type.value_or(DType::i32) == DType::i32)
    throw Error("{} has the wrong type", name);
  std::uint32_t crc = 0;
  const Tensor tensor = file_.contents_->tensor(
      file_.context_, stored(name), [&](std::string_view bytes) { extend(crc, bytes); });
  accept(name, crc);
  return tensor;
}

void ModelFile::Reader::fill(const Parameters& parameters) {
  for (const auto& [name, parameter] : parameters) {
    if (const Shape& wanted = parameter.value().shape(); stored(name).shape != wanted) {
      throw Error("{} has shape {}, but must be {}", name, stored(name).shape.text(),
                  wanted.text());
    }
    const Tensor value =
        stored(name).type
            ? reals(name)
            : from_int8({stored(name).shape, values<std::int8_t>(name)}, reals(scales_of(name)));
    if (!std::isfinite(sum(value).item())) throw Error("{} holds a NaN or an infinity", name);
    parameter.adopt(value);
  }
  freeze(parameters, {.int8 = file_.int8_});
}

std::vector<std::string> ModelFile::Reader::strings(const std::string& name) {
  const std::vector<std::int8_t> bytes = values<std::int8_t>(name);
  std::string_view rest = bytes_of(bytes);
  std::vector<std::string> all;
  all.reserve(std::ranges::count(rest, kStringEnd));
  while (!rest.empty()) {
    const std::size_t end = valid_length(rest);
    if (end == rest.size() || rest[end] != kStringEnd) throw Error("its {} are damaged", name);
    all.emplace_back(rest.substr(0, end));
    rest.remove_prefix(end + 1);
  }
  return all;
}

ModelFile::ModelFile(std::filesystem::path path, const Device& device)
    : path_(std::move(path)), context_(device) {
  naming_the_file([&] {
    contents_.emplace(path_);
    check_header();
    const Reader reader(*this);
    json::parse(reader.field("tensor_checksums")).get_to(checksums_);
    const auto* kind =
        std::ranges::find(kKindNames, json::parse(reader.field("kind")).get<std::string>());
    if (kind == kKindNames.end()) throw Error("it is a kind of model that this reel does not know");
    kind_ = static_cast<ModelKind>(kind - kKindNames.begin());
    int8_ = json::parse(reader.field("int8"));
  });
}

// The version comes first: a later format may have another checksum.
void ModelFile::check_header() const {
  if (!contents_->metadata().contains("reel_format")) throw Error("it is not a reel model");
  const Reader reader(*this);
  const json version = json::parse(reader.field("reel_format"));
  if (!version.is_number_unsigned() || version == 0) throw Error("its format version is damaged");
  if (version != kFormatVersion) {
    throw Error("it has format version {}, and this reel reads version {}; upgrade reel",
                version.dump(), kFormatVersion);
  }
  Texts outlines;
  for (const auto& [name, tensor] : contents_->contents()) {
    if (!tensor.unreadable.empty()) throw Error("{}", tensor.unreadable);  // its size is unchecked
    outlines[name] = outline_of(tensor.type, tensor.shape);
  }
  if (reader.field("checksum") != header_checksum(contents_->metadata(), outlines))
    throw Error("it is damaged: the checksum of its header does not match");
}

void ModelFile::expect_weights(Index least) const {
  Index stored = 0;
  for (const auto& [name, tensor] : contents_->contents()) stored += tensor.shape.count();
  if (least > stored) throw Error("it holds too few weights for its architecture");
}

void ModelFile::read(ModelKind wanted, FunctionRef<Reader&> assemble) const {
  naming_the_file([&] {
    if (kind_ != wanted) throw Error("its kind is {}, not {}", name_of(kind_), name_of(wanted));
    Reader reader(*this);
    assemble(reader);
    if (reader.taken_.size() != contents_->contents().size())
      throw Error("it has tensors that its architecture lacks");
  });
}

void ModelFile::naming_the_file(FunctionRef<> action) const {
  try {
    action();
  } catch (const Error& error) {
    throw Error("cannot load {}: {}", path_.string(), error.what());
  } catch (const json::exception&) {
    throw Error("cannot load {}: its metadata is damaged", path_.string());
  } catch (const std::bad_alloc&) {
    throw Error("cannot load {}: there is not enough memory", path_.string());
  }
}

}  // namespace reel
