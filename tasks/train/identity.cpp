#include <fmt/ranges.h>
#include <libdeflate.h>
#include <reel/tasks/train/identity.h>

#include <algorithm>
#include <fstream>
#include <ranges>

#include "data/json_example.h"

namespace reel {
namespace {

std::uint32_t checksum_of(std::string_view bytes, std::uint32_t before = 0) {
  return bytes.empty() ? before : libdeflate_crc32(before, bytes.data(), bytes.size());
}

std::string summary(std::size_t size, std::string_view unit, std::uint32_t checksum) {
  return fmt::format("{} {} with checksum {:08x}", size, unit, checksum);
}

}  // namespace

void RunIdentity::add_platform(std::string_view precision, int ranks) {
  add("reel's version", REEL_VERSION);
  add("--precision", precision);
  add("the number of ranks", ranks);
}

void RunIdentity::add_text(const std::string& name, std::string_view text) {
  if (!text.empty()) values[name] = summary(text.size(), "bytes", checksum_of(text));
}

void RunIdentity::add_examples(const std::string& name, std::span<const Example> examples) {
  std::uint32_t sum = 0;
  for (const Example& example : examples) sum += checksum_of(example_json(example));
  if (!examples.empty()) values[name] = summary(examples.size(), "examples", sum);
}

void RunIdentity::add_hints(const std::string& name, const Hints& hints) {
  std::string text;
  const auto put = [&](const auto&... parts) { text += fmt::format("{}", std::tie(parts...)); };
  for (const Hints::Synonym& own : hints.synonyms) put(own.type, own.text, own.value);
  for (const Hints::List& own : hints.lists) put(own.name, own.entries);
  for (const Hints::Pattern& own : hints.patterns) put(own.name, own.regex);
  add_text(name, text);
}

void RunIdentity::add_file(const std::string& name, const std::filesystem::path& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) return;
  std::string piece(1 << 16, '\0');
  std::size_t size = 0;
  std::uint32_t checksum = 0;
  while (in.read(piece.data(), std::ssize(piece)).gcount() > 0) {
    size += in.gcount();
    checksum = checksum_of({piece.data(), static_cast<std::size_t>(in.gcount())}, checksum);
  }
  values[name] = summary(size, "bytes", checksum);
}

std::string RunIdentity::change_from(const RunIdentity& earlier) const {
  std::vector<std::string> names(std::from_range, std::views::keys(values));
  names.append_range(std::views::keys(earlier.values));
  std::ranges::stable_partition(names,
                                [](const std::string& name) { return !name.starts_with('-'); });
  for (const std::string& name : names) {
    const auto value_in = [&](const RunIdentity& own) {
      return own.values.contains(name) ? own.values.at(name) : "not given";
    };
    if (value_in(earlier) != value_in(*this))
      return fmt::format("{} was {}, and is now {}", name, value_in(earlier), value_in(*this));
  }
  return "";
}

}  // namespace reel
