#pragma once

#include <reel/tasks/report/evaluation.h>
#include <reel/tensor/atomic_file.h>

namespace reel::cli {

/// For a terminal. `deviations` are those of the figures, or none.
std::string describe(const Scores& scores, const std::vector<Figure>& figures,
                     const std::vector<Figure>& deviations = {});

/// What --report names, if anything. Making it first finds out early if it cannot be written.
class PageFile {
 public:
  explicit PageFile(std::filesystem::path path);

  bool is_wanted() const { return !path_.empty(); }
  void write(const Report& report) const;

 private:
  std::filesystem::path path_;
};

}  // namespace reel::cli
