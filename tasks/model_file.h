#pragma once

// What the files of all models share: one safetensors file whose metadata, each value of which is
// JSON, gives the format's version, the kind of model and checksums. docs/models.md describes it.

#include <reel/autograd/parameter.h>
#include <reel/tensor/safetensors.h>

#include <map>
#include <set>

namespace reel {

enum class ModelKind { intents_and_slots, trigram_or_real, language, retriever, questions };

/// Throws if `path` holds another program's weights, such as a pretrained encoder's.
void refuse_other_weights(const std::filesystem::path& path);

class ModelWriter {
 public:
  ModelWriter(const Device& device, ModelKind kind);

  void add_field(const std::string& name, std::string json) {
    file_.metadata[name] = std::move(json);
  }
  /// Matrices that are frozen as int8 are stored so.
  void add(const Parameters& parameters);
  /// For long lists, which would take longer to parse as JSON than all else takes to load.
  void add_strings(const std::string& name, std::span<const std::string> strings);

  template <Element T>
  void add_array(const std::string& name, const std::vector<T>& values) {
    file_.tensors[name] = Tensor::from(context_, {std::ssize(values)}, values);
  }

  /// An existing file is replaced only once the new one is whole.
  void save(const std::filesystem::path& path);

 private:
  Context context_;
  TensorFile file_;
};

class ModelFile {
 public:
  /// Takes the file's parts, and throws for one that is missing, damaged or wrong.
  class Reader {
   public:
    const std::string& field(const std::string& name) const;
    /// Gives the parameters the file's own tensors, and freezes them.
    void fill(const Parameters& parameters);
    std::vector<std::string> strings(const std::string& name);

    /// T is float or int.
    template <Element T>
    std::vector<T> array(const std::string& name);
    /// Vectors of length 1, or sums of them, end to end.
    std::vector<float> vectors(const std::string& name);

   private:
    friend class ModelFile;

    explicit Reader(const ModelFile& file) : file_(file) {}
    const SafetensorsReader::Stored& stored(const std::string& name) const;
    template <class T>
    std::vector<T> values(const std::string& name);
    Tensor reals(const std::string& name);
    void accept(const std::string& name, std::uint32_t checksum);

    const ModelFile& file_;
    std::set<std::string> taken_;
  };

  /// Reads the header, and checks it against its checksum.
  ModelFile(std::filesystem::path path, const Device& device);

  const Device& device() const { return context_.device(); }
  ModelKind kind() const { return kind_; }
  bool is_int8() const { return int8_; }
  /// Makes the model that is read from it an int8 one, whatever the file holds.
  void read_as_int8() { int8_ = true; }

  /// Throws if the file holds fewer numbers.
  void expect_weights(Index least) const;

  /// Calls `assemble`, which must take every tensor. Errors name the file.
  void read(ModelKind wanted, FunctionRef<Reader&> assemble) const;

 private:
  void check_header() const;
  void naming_the_file(FunctionRef<> action) const;

  std::filesystem::path path_;
  // Reading moves through the file, and makes tensors.
  mutable Context context_;
  mutable std::optional<SafetensorsReader> contents_;
  std::map<std::string, std::uint32_t> checksums_;  // of each tensor's bytes
  ModelKind kind_{};
  bool int8_ = false;
};

}  // namespace reel
