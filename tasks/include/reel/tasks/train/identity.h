#pragma once

#include <fmt/core.h>
#include <reel/tasks/data/example.h>

#include <filesystem>

namespace reel {

/// All that a run's result depends on, by the names that users know. It tells a checkpoint, or
/// another rank, from that of a different run.
struct RunIdentity {
  std::map<std::string, std::string> values;

  void add(const std::string& name, const auto& value) { values[name] = fmt::format("{}", value); }
  template <class T>
  void add(const std::string& name, const std::optional<T>& value) {
    if (value) add(name, *value);
  }

  /// With reel's own version.
  void add_platform(std::string_view precision, int ranks);

  // These keep a size and a checksum, so data may move, or change its format.

  void add_text(const std::string& name, std::string_view text);
  /// In any order.
  void add_examples(const std::string& name, std::span<const Example> examples);
  void add_hints(const std::string& name, const Hints& hints);
  /// Does nothing if there is no such file.
  void add_file(const std::string& name, const std::filesystem::path& path);

  /// "--lr was 0.1, and is now 0.2", for the first that differs, with options last. Empty if none
  /// does.
  std::string change_from(const RunIdentity& earlier) const;
};

/// Of the options that every kind of network takes.
RunIdentity identity_of(std::string_view command, const auto& settings) {
  RunIdentity identity;
  identity.add("the command", command);
  identity.add("--epochs", settings.epochs);
  identity.add("--batch", settings.batch);
  identity.add("--hidden", settings.hidden);
  identity.add("--lr", settings.learning_rate);
  identity.add("--dropout", settings.dropout);
  identity.add("--seed", settings.seed);
  return identity;
}

}  // namespace reel
