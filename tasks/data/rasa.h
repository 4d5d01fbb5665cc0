#pragma once

#include <optional>

#include "data/contents.h"
#include "data/grouping.h"
#include "data/text_file.h"

// Rasa's ways, apart from the files that hold them.

namespace reel {

/// From text such as `to [Oslo](city)`. Brackets that start no annotation are text.
Example parse_rasa_example(std::string_view text, const TextFile& file, int line,
                           NoteCounts& notes);

/// The reverse. Rasa has no escapes, so some texts with brackets cannot be written.
std::optional<std::string> annotate_for_rasa(const Example& example);

/// The texts under each value. Rasa's synonyms hold for every type.
Groups rasa_synonyms(const Hints& hints, NoteCounts& losses);

}  // namespace reel
