#include "qa/qa_task.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "data/labelled.h"
#include "slots/slot_label.h"
#include "train/batches.h"

namespace reel {
namespace {

/// The logarithm of the share of them to ask, so that about `count` are.
double shift_for(const Questions& questions, double count) {
  return std::log(count / std::max(count, static_cast<double>(questions.labels.size())));
}

bool is_drawn(const Questions& questions, DataRandom& random) {
  return std::uniform_real_distribution()(random) < std::exp(questions.shift);
}

}  // namespace

QaTask::QaTask(QaParts& parts, std::span<const Example> examples)
    : parts_(parts), examples_(examples) {
  parts.intents.shift = shift_for(parts.intents, 8);
  parts.slots.shift = shift_for(parts.slots, 3);
}

Parameters QaTask::parameters() const {
  Parameters all = parts_.pointer.encoder().parameters();
  all.append_range(parts_.pointer.parameters());
  return all;
}

std::vector<int> QaTask::begin_epoch(DataRandom& random) {
  ids_.clear();
  answers_.clear();
  for (const Example& example : examples_) {
    const std::vector<Piece> pieces = parts_.pointer.encoder().pieces.cut(example.text);
    if (is_classified(example, parts_.threshold.has_value())) ask_intents(example, pieces, random);
    if (is_tagged(example)) ask_slots(example, pieces, random);
  }
  return lengths_ = lengths_of(ids_);
}

void QaTask::ask_intents(const Example& example, std::span<const Piece> pieces,
                         DataRandom& random) {
  for (const auto [label, question] :
       std::views::zip(parts_.intents.labels, parts_.intents.texts)) {
    const bool holds = std::ranges::contains(example.intents, label);
    if (!holds && !is_drawn(parts_.intents, random)) continue;
    const Query query = parts_.pointer.query(question, pieces);
    add(query, holds ? query.yes : query.no, holds ? query.yes : query.no);
  }
}

void QaTask::ask_slots(const Example& example, std::span<const Piece> pieces, DataRandom& random) {
  const std::vector<Span> spans = with_joined_labels(example.spans);
  for (const auto [label, question] : std::views::zip(parts_.slots.labels, parts_.slots.texts)) {
    const auto span = std::ranges::find(spans, label, &Span::label);
    if (span == spans.end() && !is_drawn(parts_.slots, random)) continue;
    const Query query = parts_.pointer.query(question, pieces);
    int start = Query::kNoAnswer;
    int end = Query::kNoAnswer;
    for (int at = query.text; span != spans.end() && at < query.end; ++at) {
      const Piece& piece = pieces[at - query.text];
      if (piece.end <= span->start || piece.start >= span->end) continue;
      if (start == Query::kNoAnswer) start = at;
      end = at;
    }
    add(query, start, end);
  }
}

void QaTask::add(Query query, int start, int end) {
  ids_.push_back(std::move(query.ids));
  answers_.push_back({start, end});
}

std::uint64_t QaTask::upload(std::span<const int> examples) {
  Context& context = parts_.pointer.encoder().context;
  const Layout& layout = rows_.arrange(context, examples, lengths_);
  batch_ = EncoderParts::upload(rows_, layout, ids_);
  std::vector<int> answers;
  for (const int side : {0, 1}) {
    for (const int i : examples) answers.push_back(answers_[i][side]);
  }
  batch_answers_ = Tensor::from(context, {2, layout.batch()}, answers);
  return key_of({layout.rows(), layout.steps(), layout.batch()});
}

StepResult QaTask::step(Tape& tape) {
  return {Pointer::loss(parts_.pointer.scores(tape, batch_), batch_answers_)};
}

}  // namespace reel
