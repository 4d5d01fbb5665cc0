#pragma once

// What the files of all models share: one safetensors file whose metadata, each value of which is
// JSON, gives the format's version, the kind of model and a checksum. docs/models.md describes it.

#include <reel/autograd/parameter.h>
#include <reel/tensor/safetensors.h>

#include <map>

namespace reel {

enum class ModelKind { intents_and_slots, trigram_or_real, language, retriever, questions };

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
  /// Takes the file's parts, and throws for one that is missing or wrong.
  class Reader {
   public:
    const std::string& field(const std::string& name) const;
    /// Gives the parameters the file's own tensors, and freezes them.
    void fill(const Parameters& parameters);
    std::vector<std::string> strings(const std::string& name);

    /// T is float or int.
    template <Element T>
    std::vector<T> array(const std::string& name);

   private:
    friend class ModelFile;

    explicit Reader(const ModelFile& file) : file_(file) {}
    const SafetensorsReader::Stored& stored(const std::string& name) const;
    template <class T>
    std::vector<T> values(const std::string& name);
    Tensor reals(const std::string& name);

    const ModelFile& file_;
    std::map<std::string, std::uint32_t> checksums_;  // of the tensors that have been taken
  };

  ModelFile(std::filesystem::path path, const Device& device);

  const Device& device() const { return context_.device(); }
  ModelKind kind() const { return kind_; }
  bool is_int8() const { return int8_; }
  /// Makes the model that is read from it an int8 one, whatever the file holds.
  void read_as_int8() { int8_ = true; }

  /// Throws if the file holds fewer numbers.
  void expect_weights(Index least) const;

  /// Calls `assemble`, which must take every tensor, then checks the checksum. Errors name the
  /// file.
  void read(ModelKind wanted, FunctionRef<Reader&> assemble) const;

 private:
  void naming_the_file(FunctionRef<> action) const;

  std::filesystem::path path_;
  // Reading moves through the file, and makes tensors.
  mutable Context context_;
  mutable std::optional<SafetensorsReader> contents_;
  ModelKind kind_{};
  bool int8_ = false;
};

}  // namespace reel
