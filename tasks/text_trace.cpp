#include <reel/tasks/lm/text_model.h>
#include <reel/tasks/nlu/model.h>
#include <reel/tasks/text_trace.h>
#include <reel/tasks/trigram/model.h>

#include "model_file.h"

namespace reel {

std::vector<TextTrace> trace_model(const std::filesystem::path& path, std::string_view text,
                                   const Device& device) {
  const ModelFile file(path, device);
  if (file.kind() == ModelKind::trigram_or_real) return TrigramModel(file).trace(text);
  if (file.kind() == ModelKind::language) return {TextModel(file).trace(text)};
  return {Model(file).trace(text)};
}

}  // namespace reel
