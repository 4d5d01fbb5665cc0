#include "data/limits.h"
#include "data/lines.h"
#include "lm/text_model_parts.h"

namespace reel {

TextTrace TextModel::trace(std::string_view text) const {
  const Alphabet& alphabet = parts_->alphabet;
  const WordIds ids = alphabet.encode(text);
  check_trace_length(ids.size() - 1);
  TextTrace found{.network = "the language model"};
  for (const int id : ids) {
    const std::string_view token = alphabet.text_of(id);
    found.tokens.emplace_back(token.substr(unit() == Unit::word && token.starts_with(' ') ? 1 : 0));
  }
  found.objective = "its loss on the last token, " + excerpt(found.tokens.back());
  found.tokens.pop_back();

  const LanguageModel& network = parts_->network;
  Context context(parts_->context.device());
  Tape tape(context, Mode::trace);
  const auto batch = network.upload(context, std::span(ids).first(ids.size() - 1), ids.back());
  tape.backward(sum(network.losses(network.read(tape, batch).output, batch).front()));
  found.passes = reel::trace(tape);
  return found;
}

}  // namespace reel
