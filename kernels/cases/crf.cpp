// crf and viterbi. Tags follow the BIO scheme: 0 is O, then B and I take turns.

#include <cmath>

#include "cases/families.h"

namespace reel::kernels::cases {
namespace {

struct Form {
  std::string name;
  bool forbids = false;  // an I may follow only its own B or I
  Index emission_scale = 2, transition_scale = 1;
  bool labels = true;
  bool skips = false;  // every third sequence has no labels
  bool transition_slopes = true;
};

bool is_forbidden(Index from, Index to) {
  return to > 0 && to % 2 == 0 && from != to && from != to - 1;
}

/// Every score is a multiple of 1 / 64, so a path's sum is exact and all devices break ties alike.
Chain random_chain(Workspace& work, const Form& form, const Batch& batch, Index tags) {
  Values emissions = batch.uniform(work, tags, static_cast<double>(form.emission_scale));
  Values transitions = work.uniform((tags + 2) * tags, static_cast<double>(form.transition_scale));
  for (double& score : emissions) score = std::round(score * 64) / 64;
  for (double& score : transitions) score = std::round(score * 64) / 64;
  for (Index i = 0; form.forbids && i < (tags + 1) * tags; ++i) {
    if (is_forbidden(i / tags, i % tags)) transitions[i] = -kInf;
  }
  return {batch.pack(work), tags, work.reals(emissions), work.reals(transitions)};
}

const int* random_labels(Workspace& work, const Form& form, const Batch& batch, Index tags) {
  std::vector<int> labels = work.integers(batch.used_rows(), 0, static_cast<int>(tags) - 1);
  std::vector<int> previous(batch.size(), 0);
  Index row = 0;
  for (const int seq : batch.sequences()) {
    int& label = labels[row++];
    if (is_forbidden(previous[seq], label)) --label;  // an I becomes its B
    previous[seq] = label;
    if (form.skips && seq % 3 == 0) label = kNone;
  }
  labels.resize(batch.rows(), kGarbage);
  return work.ints(labels);
}

Case crf_case(const Form& form, const Batch& batch, Index tags) {
  const Index rows = batch.used_rows();
  return {
      .name = fmt::format("crf/{}/{}-{}", form.name, batch.name, tags),
      // Each step rounds a log alpha as big as the scores; the moves' counts add up over rows.
      .roundings = 2 * batch.steps() * (form.emission_scale + form.transition_scale) + tags + rows,
      .flops = 6 * rows * tags * tags,
      .moved = 2 * (rows + tags) * tags,
      .differentiable = true,
      .setup = [=](Workspace& work) -> Step {
        CrfArgs args{random_chain(work, form, batch, tags),
                     form.labels ? random_labels(work, form, batch, tags) : nullptr,
                     work.output("losses", batch.size()),
                     work.output("emission slopes", batch.rows() * tags), nullptr};
        work.objective = {{args.losses}};
        work.gradients = {{args.chain.emissions, args.emission_slopes}};
        if (form.transition_slopes) {
          args.transition_slopes = work.output("transition slopes", (tags + 2) * tags);
          work.gradients.push_back({args.chain.transitions, args.transition_slopes});
        }
        return [=](Backend& backend) { backend.crf(args); };
      }};
}

Case viterbi_case(const Form& form, const Batch& batch, Index tags) {
  return {.name = fmt::format("viterbi/{}/{}-{}", form.name, batch.name, tags),
          .flops = 2 * batch.used_rows() * tags * tags,
          .moved = (batch.used_rows() + tags) * tags,
          .setup = [=](Workspace& work) -> Step {
            const ViterbiArgs args{random_chain(work, form, batch, tags),
                                   work.int_output("path", batch.rows())};
            return [=](Backend& backend) { backend.viterbi(args); };
          }};
}

}  // namespace

void add_crf_cases(Table& rows) {
  const Form bio{"bio", true};
  // Scores of scale 100 underflow a sum of exponentials, and force a backend's exact path.
  const std::vector<Form> forms = {
      {"free"},
      bio,
      {"bio+emissions-100", true, 100},
      {"bio+scores-100", true, 100, 100},
      {.name = "bio+skips", .forbids = true, .skips = true},
      {.name = "no-labels", .labels = false, .transition_slopes = false}};
  for (const Form& form : forms) {
    const auto add = [&](const Batch& batch, Index tags) {
      rows.push_back(crf_case(form, batch, tags));
      if (form.labels && !form.skips) rows.push_back(viterbi_case(form, batch, tags));
    };
    for (const Batch& batch : awkward_batches()) add(batch, 19);
    for (const Index tags : {1, 2, 5, 16, 73}) add({"ragged", {7, 3, 1}}, tags);
    add(crowded_batch(), 3);  // with so few tags, one whose sum underflowed often goes on to win
    add(crowded_batch(), 37);
  }
  // More tags than a GPU's block takes at once, and a sequence longer than the block.
  for (const auto& [batch, tags] : {std::pair{Batch{"3+2", {3, 2}}, 131}, {{"long", {70, 2}}, 5}}) {
    rows.push_back(crf_case(bio, batch, tags));
    rows.push_back(viterbi_case(bio, batch, tags));
  }
  for (const auto& [batch, tags] : {std::pair{even_batch(9, 1), 73},
                                    {tagger_batch(), 9},
                                    {tagger_batch(), 73},
                                    {even_batch(40, 8), 257}}) {
    rows.push_back(timed(crf_case(bio, batch, tags)));
    rows.push_back(timed(viterbi_case(bio, batch, tags)));
  }
}

}  // namespace reel::kernels::cases
