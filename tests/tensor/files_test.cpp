#include <reel/tensor/atomic_file.h>
#include <reel/tensor/safetensors.h>

#include <sstream>

#include "support/checks.h"
#include "support/temp_dir.h"

namespace reel {
namespace {

namespace fs = std::filesystem;

std::string bytes_of(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::string length_field(std::uint64_t length) {
  return {reinterpret_cast<const char*>(&length), sizeof length};
}

/// A file with this header and eight bytes of data.
std::string file_with(const std::string& header) {
  return length_field(header.size()) + header + std::string(8, '\0');
}

class Files : public testing::Test {
 protected:
  TensorFile load(std::string_view bytes) {
    return load_safetensors(context, dir.write("model", bytes));
  }

  Index files_in_dir() const { return std::distance(fs::directory_iterator(dir.path()), {}); }

  Context context{Device::reference()};
  TempDir dir;
};

TEST_F(Files, SafetensorsGivesBackWhatWasSaved) {
  const TensorFile file{
      .metadata = {{"city", "Zürich\n"}},
      .tensors = {{"view", tensor_of(context, {2, 2}, {1, 2, 3, 0.1}).transpose()},
                  {"ids", ints_of(context, {kNone, 2147483647})},
                  {"scalar", Tensor::full(context, {}, 5)},
                  {"empty", Tensor::zeros(context, {0, 3})},
                  {"large", Tensor::normal(context, {7, 10'000})}}};
  save_safetensors(dir / "f64", file);

  Context cpu(Device::cpu({.threads = 1}));
  save_safetensors(dir / "f32", load_safetensors(cpu, dir / "f64"));
  for (const auto& [type, tolerance] : {std::pair("f64", 0.0), std::pair("f32", 1e-7)}) {
    TensorFile loaded;
    {
      const Scope scope(context);  // which what is loaded outlives
      loaded = load_safetensors(context, dir / type);
    }
    EXPECT_EQ(loaded.metadata, file.metadata);
    EXPECT_EQ(loaded.tensors.size(), file.tensors.size());
    for (const auto& [name, tensor] : file.tensors) {
      const Tensor& got = loaded.tensors.at(name);
      EXPECT_EQ(got.type(), tensor.type()) << name;
      EXPECT_TRUE(holds(got, tensor.shape(), tensor.to_vector(), tolerance)) << name;
    }
  }
}

TEST_F(Files, SafetensorsKeepsBytesOnTheHost) {
  TensorFile file{.tensors = {{"z", tensor_of(context, {1}, {2})}},
                  .bytes = {{"a", {{1, 3}, {-128, 0, 127}}}}};
  save_safetensors(dir / "bytes", file);
  const TensorFile loaded = load_safetensors(context, dir / "bytes");
  EXPECT_EQ(loaded.bytes.at("a").shape, (Shape{1, 3}));
  EXPECT_EQ(loaded.bytes.at("a").values, file.bytes["a"].values);
  EXPECT_TRUE(holds(loaded.tensors.at("z"), {1}, {2}));

  file.bytes["a"].values.pop_back();
  EXPECT_REFUSED(save_safetensors(dir / "bytes", file), "does not fill its shape");
  file.bytes = {{"z", {{0}}}};
  EXPECT_REFUSED(save_safetensors(dir / "bytes", file), "two tensors are named z");
}

TEST_F(Files, SafetensorsRefusesAFileCutAnywhere) {
  save_safetensors(dir / "whole", {.tensors = {{"x", Tensor::zeros(context, {3})}}});
  const std::string bytes = bytes_of(dir / "whole");
  EXPECT_EQ(load(bytes).tensors.size(), 1);
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_REFUSED(load(bytes.substr(0, size)), (dir / "model").string()) << size;
  }
  EXPECT_REFUSED(load(bytes + "x"), "too long");
  EXPECT_REFUSED(load_safetensors(context, dir / "absent"), "No such file");
  EXPECT_REFUSED(load_safetensors(context, dir.path()), "directory");
}

TEST_F(Files, SafetensorsRefusesDamageAndFalseClaims) {
  const auto entry = [](const char* name, const char* type, const char* shape, const char* range) {
    return fmt::format(R"("{}":{{"dtype":"{}","shape":[{}],"data_offsets":[{}]}})", name, type,
                       shape, range);
  };
  const std::string good = entry("x", "F32", "2", "0,8");
  EXPECT_TRUE(holds(load(file_with("{" + good + "}")).tensors.at("x"), {2}, {0, 0}));

  const std::vector<std::pair<std::string, std::string>> cases = {
      {entry("x", "F16", "4", "0,8"), R"("x" has the unsupported type "F16")"},
      {entry("x", "F32", "3", "0,8"), "shape [3]"},
      {entry("x", "F32", "-2", "0,8"), "negative"},
      {entry("x", "F32", "2", "-8,0"), "do not match"},
      {entry("x", "F32", "1,1,1,1,1,1,2", "0,8"), "at most 6 axes"},
      {entry("x", "F32", "1000000000000", "0,4000000000000"), "cut short"},
      {entry("x", "F32", "4294967296,4294967296", "0,0"), "too large"},
      {entry("x", "F32", "2.5", "0,8"), "damaged"},
      {entry("x", "F32", "2", "0,1e300"), "damaged"},
      {entry("x", "F32", "2", "0"), "damaged"},
      {entry("two\\nlines", "F32", "1", "4,8"), "does not follow"},
      {good + "," + entry("y", "F32", "1", "4,8"), "does not follow"},
      {good + R"(,"__metadata__":{"a":1})", "damaged"},
      {good + ",", "damaged"},
      {R"("x":)" + std::string(20'000, '[') + std::string(20'000, ']'), "damaged"},
  };
  for (const auto& row : cases) {
    EXPECT_REFUSED(load(file_with("{" + row.first + "}")), row.second) << row.first.substr(0, 99);
  }
  EXPECT_REFUSED(load(length_field(99'000'000) + "{}"), "cut short");
  EXPECT_REFUSED(load(length_field(~std::uint64_t{0}) + "{}"), "not a safetensors file");
  EXPECT_REFUSED(load("play some jazz\n"), "not a safetensors file");
}

TEST_F(Files, AFailedSaveLeavesTheOldFile) {
  const fs::path path = dir.write("model", "old");
  TensorFile file;
  {
    const Scope scope(context);
    file.tensors["ended"] = Tensor::zeros(context, {2});
  }
  EXPECT_REFUSED(save_safetensors(path, file), "scope ended");
  EXPECT_REFUSED(save_safetensors(path, {.metadata = {{"name", "caf\xe9"}}}), "UTF-8");
  EXPECT_EQ(bytes_of(path), "old");
  EXPECT_EQ(files_in_dir(), 1);
}

TEST_F(Files, AtomicFileReplacesOnlyOnCommit) {
  const fs::path path = dir.write("model", "old");
  const fs::perms own = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(path, own);
  fs::create_symlink(path, dir / "link");

  AtomicFile(path).write("abandoned");
  AtomicFile file(dir / "link");
  file.write("new");
  EXPECT_EQ(bytes_of(path), "old");
  file.commit();
  EXPECT_REFUSED(file.write("late"), "cannot write");
  EXPECT_EQ(bytes_of(path), "new");
  EXPECT_EQ(fs::status(path).permissions(), own);
  EXPECT_TRUE(fs::is_symlink(dir / "link"));
  EXPECT_EQ(files_in_dir(), 2);

  EXPECT_REFUSED(AtomicFile{dir.path()}, "folder");
  EXPECT_REFUSED(AtomicFile{dir / "absent/model"}, "absent/model: No such file");
}

}  // namespace
}  // namespace reel
