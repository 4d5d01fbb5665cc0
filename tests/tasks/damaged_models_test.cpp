// The stored models, damaged at random as disks, networks and editors damage files.

#include <gtest/gtest.h>
#include <reel/tasks/lm/text_model.h>
#include <reel/tasks/predictor.h>

#include <algorithm>
#include <cstring>
#include <random>

#include "model_file.h"
#include "support/temp_dir.h"
#include "tasks/nlu/sample.h"

namespace reel {
namespace {

namespace fs = std::filesystem;

class Damager {
 public:
  /// Never the same as `whole`.
  std::string damaged(const std::string& whole) {
    std::uint64_t header = 0;
    std::memcpy(&header, whole.data(), sizeof header);
    std::string bytes = whole;
    while (bytes == whole) damage(bytes, sizeof header + header);
    return bytes;
  }

 private:
  std::size_t below(std::size_t end) { return random_() % end; }

  void damage(std::string& bytes, std::size_t header_end) {
    const auto place = [&] { return below(below(3) == 0 ? bytes.size() : header_end); };
    const std::size_t at = place();
    const std::size_t other = place();
    const std::size_t run = std::min(1 + below(16), bytes.size() - std::max(at, other));
    switch (below(8)) {
      case 0: bytes[at] = static_cast<char>(bytes[at] ^ (1 << below(8))); break;
      case 1: bytes[at] = static_cast<char>(random_()); break;
      case 2: bytes[at] = static_cast<char>('0' + below(10)); break;  // which often leaves it JSON
      case 3: bytes.resize(at); break;
      case 4: bytes.erase(at, run); break;
      case 5: bytes.insert(at, bytes.substr(other, run)); break;
      case 6: bytes.replace(at, run, run, '\0'); break;
      default:
        for (std::size_t i = 0; i < run; ++i) std::swap(bytes[at + i], bytes[other + i]);
    }
  }

  std::mt19937_64 random_{1};  // whose numbers the standard fixes
};

/// The message that refuses it, or nothing if it loads.
std::optional<std::string> refusal_of(const fs::path& path, const Device& device) {
  try {
    const ModelFile file(path, device);
    if (file.kind() == ModelKind::language) {
      const TextModel model(file);
    } else {
      make_predictor(file);
    }
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(DamagedModels, TenThousandAreAllRefused) {
  const Device device = Device::cpu({.threads = 1});
  std::map<fs::path, std::string> models;
  for (const fs::directory_entry& entry : fs::directory_iterator(source_path("tests/models"))) {
    const fs::path& path = entry.path();
    if (path.extension() != ".reel") continue;
    ASSERT_EQ(refusal_of(path, device), std::nullopt);
    models[path.filename()] = contents(path);
  }
  ASSERT_FALSE(models.empty());

  const TempDir dir;
  Damager damager;
  for (int tried = 0; tried < 10'000;) {
    for (const auto& [name, whole] : models) {
      const fs::path path = dir.write(name, damager.damaged(whole));
      const std::string refusal = refusal_of(path, device).value_or("it loaded");
      ++tried;
      ASSERT_TRUE(refusal.starts_with("cannot load " + path.string()))
          << "file " << tried << ", from " << name << ": " << refusal;
      fs::remove(path);  // to write over it would wait for the disk
    }
  }
}

}  // namespace
}  // namespace reel
