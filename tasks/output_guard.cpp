#include <reel/kernels/error.h>
#include <reel/tasks/output_guard.h>

#include <fstream>

namespace reel {

namespace fs = std::filesystem;

void refuse_unless_like(const fs::path& output, std::string_view kind, std::size_t offset,
                        std::string_view mark) {
  std::error_code missing;
  if (!fs::is_regular_file(output, missing) || fs::is_empty(output, missing)) return;
  std::string start(offset + mark.size(), ' ');
  std::ifstream(output, std::ios::binary).read(start.data(), std::ssize(start));
  if (!start.ends_with(mark))
    throw Error("cannot write {}: it is no {}, and would be lost", output.string(), kind);
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing) ||
         fs::absolute(a).lexically_normal() == fs::absolute(b).lexically_normal();
}

void refuse_to_replace(const std::vector<fs::path>& inputs, const std::vector<fs::path>& outputs) {
  for (const fs::path& input : inputs) {
    for (const fs::path& output : outputs) {
      if (!input.empty() && !output.empty() && same_file(input, output)) {
        throw Error("cannot write {}: it is one of the files to read", input.string());
      }
    }
  }
}

// In safetensors, the header's length has eight bytes, and its JSON follows.
void refuse_unless_model(const fs::path& output) {
  refuse_unless_like(output, "model", 4, {"\0\0\0\0{", 5});
}

}  // namespace reel
