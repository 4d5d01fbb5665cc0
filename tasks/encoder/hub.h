#pragma once

#include <reel/tasks/encoder/encoder.h>

#include <optional>

namespace reel {

/// One model of the Hugging Face hub, through the cache that the hub's own clients share. What is
/// in the cache is never asked for again, and all files are of one commit.
class HubModel {
 public:
  /// A name with no owner is one of sentence-transformers'.
  HubModel(const std::string& name, DownloadListener listener);

  /// Nothing, if the model has no such file.
  std::optional<std::filesystem::path> fetch(const std::string& file);

 private:
  void find_commit();
  std::string url_of(const std::string& revision, const std::string& file) const;
  /// Throws unless it may go to the hub.
  void expect_online(const std::string& file) const;

  std::string name_, commit_;
  std::filesystem::path cache_;
  DownloadListener listener_;
};

}  // namespace reel
