#pragma once

#include <reel/tensor/atomic_file.h>
#include <reel/tensor/tensor.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>

namespace reel {

/// An I8 tensor. No kernel reads those as they are, so it stays on the host.
struct ByteTensor {
  Shape shape;
  std::vector<std::int8_t> values;
};

/// The contents of a safetensors file.
struct TensorFile {
  std::map<std::string, std::string> metadata;
  std::map<std::string, Tensor> tensors;
  std::map<std::string, ByteTensor> bytes;
};

/// An existing file is replaced only once the new one is whole.
void save_safetensors(const std::filesystem::path& path, const TensorFile& file);
/// The same, but it leaves the `commit` to the caller.
void write_safetensors(AtomicFile& out, const TensorFile& file);

/// Shows `visit` a tensor's bytes as a file would hold them, a piece at a time.
void visit_bytes(const Tensor& tensor, FunctionRef<std::string_view> visit);

/// Reads F32, F64, I32 and I8 tensors; the first two become the device's own type. Every size is
/// checked against the file before memory is taken for it.
TensorFile load_safetensors(Context& context, const std::filesystem::path& path);

/// The same a tensor at a time, so that each goes straight to where it is wanted. Its errors leave
/// it to the caller to name the file.
class SafetensorsReader {
 public:
  struct Stored {
    std::optional<DType> type;  ///< none for I8
    Shape shape;
    std::array<Index, 2> range;  ///< of its bytes, after the header
    std::string unreadable;      ///< why it can only be passed over, if its type is none of ours
  };
  /// Is shown a tensor's bytes as they are stored, piece by piece.
  using Witness = FunctionRef<std::string_view>;

  explicit SafetensorsReader(const std::filesystem::path& path);

  const std::map<std::string, std::string>& metadata() const { return metadata_; }
  const std::map<std::string, Stored>& contents() const { return contents_; }

  /// For any but I8.
  Tensor tensor(Context& context, const Stored& stored, Witness witness);
  /// On the host, converted to T, which is float, int or std::int8_t.
  template <class T>
  std::vector<T> values(const Stored& stored, Witness witness);

 private:
  template <class F>
  void for_each_piece(const Stored& stored, Witness witness, const F& visit);

  std::ifstream in_;
  Index data_start_ = 0;
  std::map<std::string, std::string> metadata_;
  std::map<std::string, Stored> contents_;
};

}  // namespace reel
