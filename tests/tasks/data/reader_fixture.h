#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <reel/kernels/error.h>
#include <reel/tasks/data/read.h>
#include <reel/tasks/text/unicode.h>

#include <string>
#include <vector>

#include "support/temp_dir.h"

namespace reel {

class ReaderFixture : public testing::Test {
 protected:
  Dataset dataset(const std::string& name) {
    const std::filesystem::path path = dir / name;
    return read_dataset({&path, 1}, options);
  }

  /// A line each: "type: text = value", "name: entry|entry" and "name ~ regex".
  std::string hints(const std::string& name) {
    const auto [synonyms, lists, patterns, value_types, day_first] = dataset(name).hints;
    std::string lines;
    for (const auto& [type, text, value] : synonyms) {
      lines += fmt::format("{}: {} = {}\n", type, text, value);
    }
    for (const auto& [list, entries] : lists) {
      lines += fmt::format("{}: {}\n", list, fmt::join(entries, "|"));
    }
    for (const auto& pattern : patterns) lines += pattern.name + " ~ " + pattern.regex + '\n';
    return lines;
  }

  std::vector<Example> examples(const std::string& name) {
    const std::filesystem::path path = dir / name;
    return read_examples({&path, 1}, options);
  }

  /// The examples as "intent: to [Oslo](city)", a line each; or "error: " and the message.
  std::string read(const std::string& name) {
    try {
      std::string lines;
      for (const Example& example : examples(name)) {
        lines += (lines.empty() ? "" : "\n") + annotated(example);
      }
      return lines;
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), testing::Not(testing::HasSubstr("\n")));
      return "error: " + without_dir(error.what());
    }
  }

  std::string write_and_read(const std::string& name, std::string_view bytes) {
    dir.write(name, bytes);
    return read(name);
  }

  TempDir dir;
  std::vector<std::string> warnings;
  ReadOptions options = {
      .warn = [this](const std::string& message) { warnings.push_back(without_dir(message)); }};

 private:
  static std::string annotated(const Example& example) {
    std::string line;
    for (const std::string& intent : example.intents) line += intent + ": ";
    int at = 0;
    for (const Span& span : example.spans) {
      line += fmt::format("{}[{}]({})", substring(example.text, at, span.start),
                          substring(example.text, span.start, span.end), span.label);
      at = span.end;
    }
    return line.append(substring(example.text, at, static_cast<int>(example.text.size())));
  }

  std::string without_dir(std::string message) const {
    const std::string prefix = dir.path().string() + "/";
    for (std::size_t at = 0; (at = message.find(prefix)) != std::string::npos;) {
      message.erase(at, prefix.size());
    }
    return message;
  }
};

}  // namespace reel
