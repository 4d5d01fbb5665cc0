#include "model_file.h"

#include <reel/tensor/math.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace reel {
namespace {

using nlohmann::json;

constexpr int kFormatVersion = 1;
constexpr std::array<std::string_view, 3> kKindNames = {"intents-and-slots", "trigram-or-real",
                                                        "language"};

std::string_view name_of(ModelKind kind) { return kKindNames[static_cast<std::size_t>(kind)]; }

/// CRC-32 of the other metadata's values and then of the tensors as f32 or i32, each in order of
/// name.
std::string checksum_of(const TensorFile& file) {
  uLong crc = 0;
  const auto add = [&](const auto& values) {
    if (values.empty()) return;  // zlib would start again
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(values.data()),
                  values.size() * sizeof values[0]);
  };
  for (const auto& [name, text] : file.metadata) {
    if (name != "checksum") add(text);
  }
  for (const auto& [name, tensor] : file.tensors) {
    tensor.type() == DType::i32 ? add(tensor.to_vector<int>()) : add(tensor.to_vector<float>());
  }
  return json(crc).dump();
}

}  // namespace

ModelWriter::ModelWriter(const Device& device, ModelKind kind) : context_(device) {
  add_field("reel_format", json(kFormatVersion).dump());
  add_field("kind", json(name_of(kind)).dump());
}

void ModelWriter::add(const Parameters& parameters) {
  for (const auto& [name, parameter] : parameters)
    file_.tensors[name] = parameter.value().on(context_);
}

void ModelWriter::save(const std::filesystem::path& path) {
  add_field("checksum", checksum_of(file_));
  save_safetensors(path, file_);
}

const std::string& ModelFile::Reader::field(const std::string& name) const {
  const auto found = file_.metadata.find(name);
  if (found == file_.metadata.end()) throw Error("its metadata has no {}", name);
  return found->second;
}

const Tensor& ModelFile::Reader::tensor(const std::string& name, bool of_ints) {
  const auto stored = file_.tensors.find(name);
  if (stored == file_.tensors.end()) throw Error("it has no tensor {}", name);
  if ((stored->second.type() == DType::i32) != of_ints) throw Error("{} has the wrong type", name);
  taken_.insert(name);
  return stored->second;
}

void ModelFile::Reader::fill(const Parameters& parameters) {
  for (const auto& [name, parameter] : parameters) {
    const Tensor& stored = tensor(name, false);
    expect_shape(stored, parameter.value().shape(), name);
    parameter.value().assign(stored);
    if (!std::isfinite(sum(parameter.value()).item()))
      throw Error("{} holds a NaN or an infinity", name);
  }
}

ModelFile::ModelFile(std::filesystem::path path, const Device& device)
    : path_(std::move(path)), context_(device), file_(load_safetensors(context_, path_)) {
  naming_the_file([&] {
    if (!file_.metadata.contains("reel_format")) throw Error("it is not a reel model");
    const Reader reader(file_);
    const int version = json::parse(reader.field("reel_format"));
    if (version != kFormatVersion) {
      throw Error("it has format version {}, and this reel reads version {}; upgrade reel", version,
                  kFormatVersion);
    }
    const auto* kind =
        std::ranges::find(kKindNames, json::parse(reader.field("kind")).get<std::string>());
    if (kind == kKindNames.end()) throw Error("it is a kind of model that this reel does not know");
    kind_ = static_cast<ModelKind>(kind - kKindNames.begin());
  });
}

void ModelFile::expect_weights(Index least) const {
  Index stored = 0;
  for (const auto& [name, tensor] : file_.tensors) stored += tensor.count();
  if (least > stored) throw Error("it holds too few weights for its architecture");
}

void ModelFile::read(ModelKind wanted, FunctionRef<Reader&> assemble) const {
  naming_the_file([&] {
    if (kind_ != wanted) throw Error("its kind is {}, not {}", name_of(kind_), name_of(wanted));
    Reader reader(file_);
    assemble(reader);
    if (reader.taken_.size() != file_.tensors.size())
      throw Error("it has tensors that its architecture lacks");
    if (json::parse(reader.field("checksum")).dump() != checksum_of(file_)) {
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
