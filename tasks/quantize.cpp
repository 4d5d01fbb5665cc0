#include <reel/tasks/lm/text_model.h>
#include <reel/tasks/nlu/model.h>
#include <reel/tasks/quantize.h>
#include <reel/tasks/trigram/model.h>

#include "model_file.h"

namespace reel {

void quantize_model(const std::filesystem::path& from, const std::filesystem::path& to) {
  ModelFile file(from, Device::cpu());
  file.read_as_int8();
  switch (file.kind()) {
    case ModelKind::intents_and_slots: return Model(file).save(to);
    case ModelKind::trigram_or_real: return TrigramModel(file).save(to);
    case ModelKind::language: return TextModel(file).save(to);
  }
}

}  // namespace reel
