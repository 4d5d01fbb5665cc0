#pragma once

// What the files of all models share: one safetensors file whose metadata, each value of which is
// JSON, gives the format's version, the kind of model and a checksum. docs/models.md describes it.

#include <reel/autograd/parameter.h>
#include <reel/tensor/safetensors.h>

#include <set>

namespace reel {

enum class ModelKind { intents_and_slots, trigram_or_real, language };

class ModelWriter {
 public:
  ModelWriter(const Device& device, ModelKind kind);

  void add_field(const std::string& name, std::string json) {
    file_.metadata[name] = std::move(json);
  }
  void add(const Parameters& parameters);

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
    void fill(const Parameters& parameters);

    template <Element T>
    std::vector<T> array(const std::string& name) {
      return tensor(name, std::same_as<T, int>).template to_vector<T>();
    }

   private:
    friend class ModelFile;

    explicit Reader(const TensorFile& file) : file_(file) {}
    const Tensor& tensor(const std::string& name, bool of_ints);

    const TensorFile& file_;
    std::set<std::string> taken_;
  };

  ModelFile(std::filesystem::path path, const Device& device);

  const Device& device() const { return context_.device(); }
  ModelKind kind() const { return kind_; }

  /// Throws if the file holds fewer numbers.
  void expect_weights(Index least) const;

  /// Calls `assemble`, which must take every tensor, then checks the checksum. Errors name the
  /// file.
  void read(ModelKind wanted, FunctionRef<Reader&> assemble) const;

 private:
  void naming_the_file(FunctionRef<> action) const;

  std::filesystem::path path_;
  Context context_;
  TensorFile file_;
  ModelKind kind_{};
};

}  // namespace reel
