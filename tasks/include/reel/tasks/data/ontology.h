#pragma once

#include <reel/tasks/data/read.h>

#include <optional>

namespace reel {

/// The labels that NLU++'s ontology.json marks as general, or lists under several domains. It looks
/// for that file beside a domain's folder, which `data` is or is in.
std::optional<Labels> read_shared_labels(const std::filesystem::path& data);

}  // namespace reel
