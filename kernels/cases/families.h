#pragma once

// The table's parts, a file for each family of kernels, and what their rows share.

#include <fmt/core.h>
#include <reel/kernels/cases.h>
#include <reel/kernels/cases/batch.h>

#include <string>
#include <vector>

namespace reel::kernels::cases {

void add_element_cases(Table& rows);
void add_gemm_cases(Table& rows);
void add_lookup_cases(Table& rows);
void add_random_cases(Table& rows);
void add_score_cases(Table& rows);
void add_sequence_cases(Table& rows);
void add_recurrent_cases(Table& rows);
void add_frozen_cases(Table& rows);
void add_transformer_cases(Table& rows);
void add_crf_cases(Table& rows);
void add_optimizer_cases(Table& rows);

/// An option, and what it is called in a row's name.
template <class T>
struct Named {
  std::string name;
  T value;
};

/// Marks a row as a benchmark shape.
inline Case timed(Case row) {
  row.benchmark = true;
  return row;
}

/// One step, unsorted and empty sequences, spare capacity, and nothing at all.
std::vector<Batch> awkward_batches();

/// Enough rows that threads share them, with empty sequences and spare capacity.
Batch crowded_batch();

/// 32 lengths like those of a voice assistant's sentences.
Batch tagger_batch();

Batch even_batch(int steps, int size);

}  // namespace reel::kernels::cases
