#include "data/limits.h"
#include "trigram/parts.h"

namespace reel {

std::vector<TextTrace> TrigramModel::trace(std::string_view text) const {
  const std::vector<SpokenWord> words = spoken_words(text);
  check_trace_length(words.size());
  std::vector<std::string> tokens(words.size() + 1, parts_->words[kSentenceEnd]);
  std::ranges::transform(words, tokens.begin(), &SpokenWord::text);

  Context context(parts_->context.device());
  const Hearing hearing = parts_->hear(context, {ids_of(words, parts_->words)});
  RowPacker rows;
  const auto passes_of = [&](const std::vector<int>& lengths, const auto& objective) {
    Tape tape(context, Mode::trace);
    tape.backward(objective(tape, rows.arrange(context, std::array{0}, lengths)));
    return reel::trace(tape);
  };

  const Judge& judge = *parts_->judge;
  const auto margin = [&](Tape& tape, const Layout& layout) {
    return sum(judge.evidence(tape, judge.upload(rows, layout, hearing)).data);
  };
  std::vector<TextTrace> found = {{"the judge", "its evidence that the sentence is real", tokens,
                                   passes_of(steps_of(hearing.sentences), margin)}};
  if (!parts_->witnesses) return found;

  const LanguageModel& model = parts_->witnesses->lstm;
  const auto loss = [&](Tape& tape, const Layout& layout) {
    const auto batch = upload_sentences(model, rows, layout, hearing.sentences);
    const auto [forward, backward] = model.losses(model.read(tape, batch).output, batch);
    return sum(forward + backward);
  };
  tokens.insert(tokens.begin(), parts_->words[kSentenceStart]);
  found.push_back({"the language model", "its loss on the whole sentence", tokens,
                   passes_of(rows_of(hearing.sentences), loss)});
  return found;
}

}  // namespace reel
