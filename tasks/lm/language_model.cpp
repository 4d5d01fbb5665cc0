#include "lm/language_model.h"

#include <numeric>

#include "train/batches.h"

namespace reel {
namespace {

std::vector<int> sizes_of_classes(std::span<const int> class_of) {
  std::vector<int> sizes;
  for (const int own : class_of) {
    if (own < 0 || own >= std::ssize(class_of)) throw Error("a word's class cannot be {}", own);
    if (own >= std::ssize(sizes)) sizes.resize(own + 1);
    ++sizes[own];
  }
  return sizes;
}

std::vector<int> places_by_class(std::span<const int> class_of, std::vector<int> next) {
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0);
  std::vector<int> places;
  places.reserve(class_of.size());
  for (const int own : class_of) places.push_back(next[own]++);
  return places;
}

}  // namespace

LanguageModel::LanguageModel(Context& context, std::vector<int> class_of,
                             const LanguageModelOptions& options)
    : options_(options),
      class_of_(std::move(class_of)),
      class_sizes_(sizes_of_classes(class_of_)),
      place_of_(places_by_class(class_of_, class_sizes_)),
      words_(context, std::ssize(class_of_), options.embedding),
      classes_(context, std::ssize(class_sizes_), options.embedding),
      lstm_(context, {.input = options.embedding,
                      .hidden = options.hidden,
                      .bidirectional = true,
                      .dropout = options.dropout}),
      dropout_(options.dropout),
      heads_{make_head(context), make_head(context)} {}

LanguageModel::Head LanguageModel::make_head(Context& context) const {
  return {Linear(context, options_.hidden, options_.embedding),
          ClassSoftmax(context, words_.table(), class_sizes_)};
}

void LanguageModel::start_from(std::span<const int> counts) const {
  std::vector<double> frequencies(counts.size());
  for (std::size_t word = 0; word < counts.size(); ++word)
    frequencies[place_of_[word]] = counts[word] + 0.5;
  for (const Head& head : heads_) head.softmax.start_from(frequencies);
}

std::vector<int> LanguageModel::rows_of(std::span<const WordIds> sentences) {
  std::vector<int> rows = steps_of(sentences);
  for (int& count : rows) ++count;
  return rows;
}

LanguageModel::Batch LanguageModel::upload(RowPacker& rows, const Layout& layout,
                                           std::span<const WordIds> sentences) const {
  // The first row is the start's. For the backward model, the start is labelled as the end.
  const auto look_up = [&](const std::vector<int>& table, int shift) {
    return rows.ids([&](int example, int row) {
      const int at = row - 1 + shift;
      const int word = word_at(sentences[example], at);
      if (word == kUnknownWord || at < -1 || at > std::ssize(sentences[example])) return kNone;
      return table[shift != 0 && word == kSentenceStart ? kSentenceEnd : word];
    });
  };
  return {{look_up(place_of_, 0), layout},
          look_up(class_of_, 0),
          {look_up(place_of_, 1), look_up(place_of_, -1)}};
}

std::array<Var, 2> LanguageModel::losses(Tape& tape, const Batch& batch) const {
  const Sequence words = words_(tape, batch.words);
  const Var states = dropout_(lstm_(words.with(words.data + classes_(tape, batch.classes)))).data;
  const auto of = [&](Index way) {
    const Var half = slice(states, 1, way * options_.hidden, (way + 1) * options_.hidden);
    return heads_[way].softmax.losses(heads_[way].projection(half), batch.labels[way]);
  };
  return {of(0), of(1)};
}

std::vector<BothWays> LanguageModel::log_probs(Context& context,
                                               std::span<const WordIds> sentences) const {
  const std::vector<int> lengths = rows_of(sentences);
  std::vector<BothWays> found(sentences.size());
  RowPacker rows;
  for (const std::vector<int>& chosen : batches_by_length(lengths)) {
    Tape tape(context, Mode::predict);
    const auto [forward, backward] =
        losses(tape, upload(rows, rows.arrange(context, chosen, lengths), sentences));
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

Parameters LanguageModel::parameters() const {
  Parameters all;
  append(all, "words", words_.parameters());
  append(all, "classes", classes_.parameters());
  append(all, "lstm", lstm_.parameters());
  for (const auto& [name, head] : {std::pair{"forward", heads_[0]}, {"backward", heads_[1]}}) {
    append(all, name, head.projection.parameters());
    append(all, name, head.softmax.parameters());
  }
  return all;
}

std::vector<int> steps_of(std::span<const WordIds> sentences) {
  std::vector<int> steps;
  steps.reserve(sentences.size());
  for (const WordIds& sentence : sentences) steps.push_back(static_cast<int>(sentence.size()) + 1);
  return steps;
}

}  // namespace reel
