#pragma once

// The program, run as users run it.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <cstdlib>
#include <sstream>

#include "support/paths.h"
#include "support/temp_dir.h"
#include "tasks/nlu/sample.h"

namespace reel {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

inline std::vector<std::string> lines_of(const std::string& text) {
  std::istringstream in(text);
  std::vector<std::string> lines;
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

class Cli : public testing::Test {
 protected:
  struct Result {
    int status;
    std::string out, err;
  };

  Cli() {
    std::filesystem::create_directory_symlink(sample_folder("train"), dir / "train");
    std::filesystem::create_directory_symlink(sample_folder("test"), dir / "test");
  }

  /// Runs a shell script in the temporary folder, where `reel` is the program.
  Result shell(const std::string& script) const {
    const std::string command =
        fmt::format("cd '{}' && reel() {{ '{}' \"$@\"; }} && {{ {}\n}} </dev/null >.out 2>.err",
                    dir.path().string(), program_path().string(), script);
    const int status = std::system(command.c_str());
    return {WEXITSTATUS(status), contents(dir / ".out"), contents(dir / ".err")};
  }

  Result train(const std::string& options = "") const {
    return shell("reel train train -o model --epochs 2 --hidden 8 " + options);
  }

  void expect_failure(const std::string& script, int status, const std::string& cause) const {
    const Result result = shell(script);
    EXPECT_EQ(result.status, status) << script;
    EXPECT_THAT(lines_of(result.err), ElementsAre(HasSubstr(cause))) << script;
    EXPECT_EQ(result.out, "") << script;
  }

  TempDir dir;
};

}  // namespace reel
