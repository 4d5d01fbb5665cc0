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

/// CRC-32 of the other metadata's values and then of the tensors' own CRC-32s, each in order of
/// name.
std::string checksum_of(const std::map<std::string, std::string>& metadata,
                        const std::map<std::string, std::uint32_t>& tensors) {
  std::uint32_t crc = 0;
  for (const auto& [name, text] : metadata) {
    if (name != "checksum") extend(crc, text);
  }
  for (const auto& [name, own] : tensors) extend(crc, bytes_of(std::vector{own}));
  return json(crc).dump();
}

std::string scales_of(const std::string& name) { return name + ".scales"; }

}  // namespace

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
  std::map<std::string, std::uint32_t> checksums;
  for (const auto& [name, bytes] : file_.bytes) extend(checksums[name], bytes_of(bytes.values));
  for (const auto& entry : file_.tensors) {
    with_type(entry.second.type(), [&]<class T>(T) {
      extend(checksums[entry.first], bytes_of(entry.second.template to_vector<T>()));
    });
  }
  add_field("checksum", checksum_of(file_.metadata, checksums));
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

template <class T>
std::vector<T> ModelFile::Reader::values(const std::string& name) {
  const std::optional<DType> type = stored(name).type;
  if (!type != std::same_as<T, std::int8_t> || (type == DType::i32) != std::same_as<T, int>) {
    throw Error("{} has the wrong type", name);
  }
  std::uint32_t& crc = checksums_[name] = 0;
  return file_.contents_->values<T>(stored(name),
                                    [&](std::string_view bytes) { extend(crc, bytes); });
}

template <Element T>
std::vector<T> ModelFile::Reader::array(const std::string& name) {
  return values<T>(name);
}

template std::vector<float> ModelFile::Reader::array(const std::string&);
template std::vector<int> ModelFile::Reader::array(const std::string&);

Tensor ModelFile::Reader::reals(const std::string& name) {
  if (stored(name).type.value_or(DType::i32) == DType::i32)
    throw Error("{} has the wrong type", name);
  std::uint32_t& crc = checksums_[name] = 0;
  return file_.contents_->tensor(file_.context_, stored(name),
                                 [&](std::string_view bytes) { extend(crc, bytes); });
}

void ModelFile::Reader::fill(const Parameters& parameters) {
  for (const auto& [name, parameter] : parameters) {
    const Tensor value =
        stored(name).type
            ? reals(name)
            : from_int8({stored(name).shape, values<std::int8_t>(name)}, reals(scales_of(name)));
    expect_shape(value, parameter.value().shape(), name);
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
    if (!contents_->metadata().contains("reel_format")) throw Error("it is not a reel model");
    const Reader reader(*this);
    const int version = json::parse(reader.field("reel_format"));
    if (version != kFormatVersion) {
      throw Error("it has format version {}, and this reel reads version {}; upgrade reel", version,
                  kFormatVersion);
    }
    const auto* kind =
        std::ranges::find(kKindNames, json::parse(reader.field("kind")).get<std::string>());
    if (kind == kKindNames.end()) throw Error("it is a kind of model that this reel does not know");
    kind_ = static_cast<ModelKind>(kind - kKindNames.begin());
    int8_ = json::parse(reader.field("int8"));
  });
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
    if (reader.checksums_.size() != contents_->contents().size())
      throw Error("it has tensors that its architecture lacks");
    if (json::parse(reader.field("checksum")).dump() !=
        checksum_of(contents_->metadata(), reader.checksums_)) {
      throw Error("it is damaged: its checksum does not match");
    }
  });
}

void ModelFile::naming_the_file(FunctionRef<> action) const {
  try {
    action();
  } catch (const Error& error) {
    throw Error("cannot load {}: {}", path_.string(), error.what());
  } catch (const json::exception&) {
    throw Error("cannot load {}: its metadata is damaged", path_.string());
  }
}

}  // namespace reel
