#pragma once

#include <reel/tasks/data/read.h>

#include <map>
#include <optional>

namespace reel {

/// The labels that NLU++'s ontology.json marks as general, or lists under several domains. It looks
/// for that file beside a domain's folder, which `data` is or is in.
std::optional<Labels> read_shared_labels(const std::filesystem::path& data);

/// By label.
struct Descriptions {
  std::map<std::string, std::string> intents, slots;
};

/// The questions that the same file describes its labels by, or none if there is no such file.
Descriptions read_descriptions(const std::filesystem::path& data);

}  // namespace reel
