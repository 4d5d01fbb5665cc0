// Making a retriever, and adding to one.

#include <algorithm>
#include <map>
#include <ranges>

#include "data/labelled.h"
#include "encoder/vector_cache.h"
#include "intent/floor.h"
#include "nlu/lexicon.h"
#include "retriever/parts.h"
#include "slots/slot_label.h"

namespace reel {
namespace {

Parameter bank_of(Context& context, std::span<const float> vectors, Index count, Index width) {
  if (std::ssize(vectors) != count * width) throw Error("its vectors do not match its examples");
  const Scope scope(context);
  const Parameter bank(
      of_unit_length(Tensor::from(context, {count, width}, vectors)).transpose().contiguous());
  bank.freeze();
  return bank;
}

/// From how near some examples are to their nearest others.
double floor_for(RetrieverParts& parts) {
  constexpr Index kEnough = 2000;
  const Memory& memory = parts.memory;
  const Index count = std::ssize(memory.examples);
  const Index width = memory.encoder->width();
  std::vector<float> nearest;
  for (Index i = 0; i < count; i += divide_up(count, kEnough)) {
    if (!parts.votes[i] || std::ranges::contains(memory.examples[i].intents, kOutOfScope)) continue;
    const std::vector<float> cosines = RetrieverParts::cosines(
        parts.context, *parts.texts, std::span(memory.texts).subspan(i * width, width));
    float best = -1;
    for (Index other = 0; other < count; ++other) {
      if (parts.votes[other] && cosines[other] < 0.999F) best = std::max(best, cosines[other]);
    }
    nearest.push_back(best);
  }
  return std::min(floor_below(std::move(nearest), memory.settings.fallback),
                  highest_cosine_floor(memory.settings.fallback));
}

/// The memory's own examples, with the vectors that it has for them.
void remember(const Memory& memory, VectorCache& cache, bool with_words) {
  const Index width = memory.encoder->width();
  std::span<const float> words = memory.words;
  for (const auto [i, example] : memory.examples | std::views::enumerate) {
    VectorCache::Vectors own{{std::from_range, std::span(memory.texts).subspan(i * width, width)}};
    if (!memory.words.empty() && is_tagged(example)) {
      own.words.assign_range(words.first(tokenize(example.text, Splitting::words).size() * width));
      words = words.subspan(own.words.size());
    }
    if (!with_words || !own.words.empty()) cache.put(example.text, std::move(own));
  }
}

/// A new example takes the place of old ones of its text, and keeps what it is itself silent on.
std::vector<Example> merged(std::span<const Example> old, std::span<const Example> more) {
  std::vector<Example> all(std::from_range, more);
  std::multimap<std::string_view, std::size_t> places;
  for (std::size_t i = 0; i < more.size(); ++i) {
    tokens_of(more[i], Splitting::words);  // throws if it has too many
    places.emplace(more[i].text, i);
  }
  for (const Example& example : old) {
    const auto [first, end] = places.equal_range(example.text);
    if (first == end) all.push_back(example);
    for (const auto& [text, i] : std::ranges::subrange(first, end)) {
      Example& own = all[i];
      if (!is_tagged(own))
        std::tie(own.spans, own.tagged) = std::tie(example.spans, example.tagged);
      if (is_classified(own, true)) continue;
      std::tie(own.intents, own.has_intent_set) = std::tie(example.intents, example.has_intent_set);
    }
  }
  sort_examples(all);
  return all;
}

std::shared_ptr<const RetrieverParts> extended(const Memory& old, const Dataset& more) {
  Memory memory{old.encoder, old.settings, merged(old.examples, more.examples),
                SlotValues::learn(more.examples, more.hints)};
  memory.slot_values.inherit(old.slot_values);

  const Labels labels = labels_of(memory.examples);
  const bool has_slots = !labels.slot_types.empty();
  if (labels.intents.empty() && !has_slots)
    throw Error("there is nothing to learn: the data has no slots and no intents");
  Context context(memory.encoder->context.device());
  VectorCache cache(*memory.encoder, context,
                    has_slots ? std::optional(Splitting::words) : std::nullopt);
  remember(old, cache, has_slots);
  cache.add(texts_of(memory.examples));
  for (const Example& example : memory.examples) {
    memory.texts.append_range(cache[example.text].text);
    if (has_slots && is_tagged(example)) memory.words.append_range(cache[example.text].words);
  }
  auto parts = std::make_shared<RetrieverParts>(std::move(memory));
  parts->memory.floor = floor_for(*parts);
  return parts;
}

}  // namespace

RetrieverParts::RetrieverParts(Memory given)
    : memory(std::move(given)),
      labels(labels_of(memory.examples)),
      intents(labels.intents),
      context(memory.encoder->context.device()) {
  labels.multi_label =
      (labels.multi_label || memory.settings.multi_label) && !labels.intents.empty();
  for (const auto [i, example] : memory.examples | std::views::enumerate) {
    std::vector<int>& own = intents_of.emplace_back();
    for (const std::string& name : example.intents) own.push_back(intents.find(name));
    votes.push_back(is_classified(example, labels.multi_label));
    first_words.push_back(spans.words());
    if (labels.slot_types.empty() || !is_tagged(example)) continue;
    const std::vector<Token> tokens = tokenize(example.text, Splitting::words);
    spans.add(static_cast<int>(i), std::ssize(tokens),
              tags_to_spans(spans_to_tags(tokens, with_joined_labels(example.spans))));
  }
  const Index width = memory.encoder->width();
  texts = bank_of(context, memory.texts, std::ssize(memory.examples), width);
  if (std::ssize(memory.words) != spans.words() * width)
    throw Error("its vectors do not match its words");
  if (has_slots()) words = bank_of(context, memory.words, spans.words(), width);
}

std::vector<float> RetrieverParts::cosines(Context& context, const Parameter& bank,
                                           std::span<const float> vectors) {
  const Scope scope(context);
  const Index width = bank.value().size(0);
  const Tensor rows =
      of_unit_length(Tensor::from(context, {std::ssize(vectors) / width, width}, vectors));
  return matmul(rows, bank.value().on(context), *bank.frozen()).to_vector<float>();
}

Retriever::Retriever(const Device& device, const Dataset& data, const RetrieverSettings& settings) {
  const std::shared_ptr encoder = EncoderParts::load(settings.encoder, device);
  freeze(encoder->parameters());
  parts_ = extended({encoder, settings}, data);
}

Retriever Retriever::with(const Dataset& more) const {
  return Retriever(extended(parts_->memory, more));
}

const std::vector<Example>& Retriever::examples() const { return parts_->memory.examples; }

}  // namespace reel
