#pragma once

#include <reel/tasks/encoder/encoder.h>

#include <optional>

namespace reel {

/// One model of the Hugging Face hub, through the cache that the hub's own clients share. What is
/// in the cache is never asked for again, and all files are of one commit.
class HubModel {
 public:
  /// A name with no owner is one of sentence-transformers', if they have it.
  HubModel(const std::string& name, DownloadListener listener);

  /// Nothing, if the model has no such file.
  std::optional<std::filesystem::path> fetch(const std::string& file);
  /// Notes in the cache which files it lacks. Call it only once all else has come, since a server
  /// that is out of order may deny any file.
  void remember_absences() const;

 private:
  void take_name(const std::string& name);
  /// Whether the hub has the model.
  bool find_commit();
  std::string url_of(const std::string& revision, const std::string& file) const;
  /// Throws unless it may go to the hub.
  void expect_online(const std::string& file) const;

  std::string name_, commit_;
  std::filesystem::path cache_;
  std::vector<std::filesystem::path> absences_;
  DownloadListener listener_;
};

}  // namespace reel
