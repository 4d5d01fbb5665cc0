#include "lm/sentences.h"

#include "train/batches.h"

namespace reel {

std::vector<BothWays> log_probs(const LanguageModel& model, Context& context,
                                std::span<const WordIds> sentences) {
  const std::vector<int> lengths = rows_of(sentences);
  std::vector<BothWays> found(sentences.size());
  RowPacker rows;
  for (const std::vector<int>& chosen : batches_by_length(lengths)) {
    Tape tape(context, Mode::predict);
    const auto batch =
        upload_sentences(model, rows, rows.arrange(context, chosen, lengths), sentences);
    const auto [forward, backward] = model.losses(model.read(tape, batch).output, batch);
    rows.unpack(-forward.value(), [&](int example) -> auto& { return found[example].forward; });
    rows.unpack(-backward.value(), [&](int example) -> auto& { return found[example].backward; });
  }
  // From the rows that foresaw them to the words' own places.
  for (auto& [forward, backward] : found) {
    forward.pop_back();
    std::ranges::rotate(backward, backward.begin() + 2);
    backward.erase(backward.end() - 2);
  }
  return found;
}

std::vector<int> steps_of(std::span<const WordIds> sentences) {
  std::vector<int> steps;
  steps.reserve(sentences.size());
  for (const WordIds& sentence : sentences) steps.push_back(static_cast<int>(sentence.size()) + 1);
  return steps;
}

std::vector<int> rows_of(std::span<const WordIds> sentences) {
  std::vector<int> rows = steps_of(sentences);
  for (int& count : rows) ++count;
  return rows;
}

LanguageModel::Batch upload_sentences(const LanguageModel& model, RowPacker& rows,
                                      const Layout& layout, std::span<const WordIds> sentences) {
  // The first row is the start's. For the backward model, the start is labelled as the end.
  return model.upload(rows, layout, [&](int example, int row, int shift) {
    const int at = row - 1 + shift;
    const int word = word_at(sentences[example], at);
    if (word == kUnknownWord || at < -1 || at > std::ssize(sentences[example])) return kNone;
    return shift != 0 && word == kSentenceStart ? kSentenceEnd : word;
  });
}

}  // namespace reel
