#include <reel/tasks/lm/text_model.h>
#include <reel/tasks/nlu/model.h>
#include <reel/tasks/qa/qa_model.h>
#include <reel/tasks/quantize.h>
#include <reel/tasks/retriever/retriever.h>
#include <reel/tasks/trigram/model.h>

#include "model_file.h"

namespace reel {

void quantize_model(const std::filesystem::path& from, const std::filesystem::path& to,
                    const Device& device) {
  ModelFile file(from, device);
  // With the two swapped, the exact weights would be lost.
  if (file.is_int8()) throw Error("{} is an int8 model already", from.string());
  file.read_as_int8();
  switch (file.kind()) {
    case ModelKind::intents_and_slots: return Model(file).save(to);
    case ModelKind::trigram_or_real: return TrigramModel(file).save(to);
    case ModelKind::language: return TextModel(file).save(to);
    case ModelKind::retriever: return Retriever(file).save(to);
    case ModelKind::questions: return QaModel(file).save(to);
  }
}

}  // namespace reel
