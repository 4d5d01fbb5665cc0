#include "lm/language_model.h"

#include <algorithm>
#include <numeric>

#include "data/limits.h"

namespace reel {
namespace {

std::vector<int> sizes_of_classes(std::span<const int> class_of) {
  std::vector<int> sizes;
  for (const int own : class_of) {
    if (own < 0 || own >= std::ssize(class_of)) throw Error("a word's class cannot be {}", own);
    if (own >= std::ssize(sizes)) sizes.resize(own + 1);
    ++sizes[own];
  }
  // The softmax pads every class to the largest. Training's take a few seats for each word.
  const Index most_seats = 64 * std::ssize(class_of) + (1 << 20);
  if (std::ranges::any_of(sizes, [&](int size) { return size * std::ssize(sizes) > most_seats; }))
    throw Error("its classes of words are too uneven");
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

void LanguageModelOptions::check() const {
  expect_size(embedding, kMostWidth, "the embedding's width");
  expect_size(hidden, kMostWidth, "the hidden size");
  expect_size(layers, kMostLayers, "the number of layers");
}

LanguageModel::LanguageModel(Context& context, std::vector<int> class_of,
                             const LanguageModelOptions& options)
    : options_(options),
      class_of_(std::move(class_of)),
      class_sizes_(sizes_of_classes(class_of_)),
      place_of_(places_by_class(class_of_, class_sizes_)),
      words_(context, std::ssize(class_of_), options.embedding),
      classes_(context, std::ssize(class_sizes_), options.embedding),
      recurrent_(context, options.cell,
                 {.input = options.embedding,
                  .hidden = options.hidden,
                  .layers = options.layers,
                  .bidirectional = options.both_ways,
                  .dropout = options.dropout,
                  .recurrent_dropout = options.recurrent_dropout}),
      dropout_(options.dropout) {
  // A second layer's forward half would read the first's backward half, and so see its own answer.
  if (options.both_ways && options.layers > 1) throw Error("a model of both ways has one layer");
  heads_.push_back(make_head(context));
  if (options.both_ways) heads_.push_back(make_head(context));
}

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

LanguageModel::Batch LanguageModel::upload(Context& context, std::span<const int> ids,
                                           int label) const {
  RowPacker rows;
  const auto length = static_cast<int>(ids.size());
  const Layout& layout = rows.arrange(context, std::array{0}, std::array{length});
  return upload(rows, layout, [&](int /*example*/, int row, int shift) {
    if (shift == 0) return ids[row];
    return row + 1 == length ? label : kNone;
  });
}

RecurrentResult LanguageModel::read(Tape& tape, const Batch& batch, const State& initial) const {
  const Sequence words = words_(tape, batch.words);
  return recurrent_.run(words.with(words.data + classes_(tape, batch.classes)), initial);
}

std::array<Var, 2> LanguageModel::losses(const Sequence& states, const Batch& batch) const {
  const Var dropped = dropout_(states).data;
  std::array<Var, 2> found;
  for (Index way = 0; way < std::ssize(heads_); ++way) {
    const Var own = slice(dropped, 1, way * options_.hidden, (way + 1) * options_.hidden);
    found[way] = heads_[way].softmax.losses(heads_[way].projection(own), batch.labels[way]);
  }
  return found;
}

std::vector<float> LanguageModel::next_log_probs(const Sequence& states) const {
  const auto& [projection, softmax] = heads_.front();
  const Var last = slice(select(states.last(), 0, 0), 0, 0, options_.hidden);
  const std::vector<float> by_place =
      softmax.log_probs(projection(last).value()).to_vector<float>();
  std::vector<float> by_word(by_place.size());
  for (std::size_t word = 0; word < by_word.size(); ++word)
    by_word[word] = by_place[place_of_[word]];
  return by_word;
}

Parameters LanguageModel::parameters() const {
  Parameters all;
  append(all, "words", words_.parameters());
  append(all, "classes", classes_.parameters());
  append(all, "recurrent", recurrent_.parameters());
  for (std::size_t way = 0; way < heads_.size(); ++way) {
    const char* name = way == 0 ? "forward" : "backward";
    append(all, name, heads_[way].projection.parameters());
    append(all, name, heads_[way].softmax.parameters());
  }
  return all;
}

}  // namespace reel
