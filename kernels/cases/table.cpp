#include "cases/families.h"

namespace reel::kernels::cases {

Table table() {
  Table rows;
  add_element_cases(rows);
  add_gemm_cases(rows);
  add_lookup_cases(rows);
  add_random_cases(rows);
  add_score_cases(rows);
  add_sequence_cases(rows);
  add_recurrent_cases(rows);
  add_frozen_cases(rows);
  add_transformer_cases(rows);
  add_crf_cases(rows);
  add_optimizer_cases(rows);
  return rows;
}

std::vector<Batch> awkward_batches() {
  return {{"single", {1}},
          {"ragged", {7, 3, 1}},
          {"spare", {2, 0, 5, 1, 5, 0, 3}, 5, 2},
          {"empty", {0, 0}},
          {"empty+spare", {0, 0, 0}, 4, 3},
          {"none", {}},
          {"none+spare", {}, 2, 1}};
}

Batch crowded_batch() {
  Batch batch{"crowded", {}, 3, 1};
  for (int seq = 0; seq < 37; ++seq) batch.lengths.push_back(seq * 5 % 12);
  return batch;
}

Batch tagger_batch() {
  Batch batch{"tagger"};
  for (int seq = 0; seq < 32; ++seq) batch.lengths.push_back(3 + seq * 5 % 7 + seq * 3 % 8);
  return batch;
}

Batch even_batch(int steps, int size) {
  return {fmt::format("{}x{}", steps, size), std::vector<int>(size, steps)};
}

}  // namespace reel::kernels::cases
