#include <algorithm>
#include <utility>

#include "cases/families.h"

namespace reel::kernels::cases {
namespace {

struct Shape {
  Index m, n, k;
};

struct Form {
  std::string name;
  bool transpose_a = false, transpose_b = false;
  bool bias = false, accumulate = false;
  Index gap = 0;  // between stored rows
};

/// A random [rows, columns], with NaN in the gaps between its stored rows.
Matrix random_matrix(Workspace& work, Index rows, Index columns, bool transposed, Index gap) {
  if (transposed) std::swap(rows, columns);
  const Index leading = columns + gap;
  Values values = work.uniform(rows * leading);
  for (Index i = 0; i < rows; ++i) std::fill_n(values.begin() + i * leading + columns, gap, kNaN);
  return {work.reals(values), leading, transposed};
}

Case gemm_case(const Form& form, Shape shape) {
  return {.name = fmt::format("gemm/{}/{}x{}x{}", form.name, shape.m, shape.n, shape.k),
          .roundings = shape.k + 1,
          .flops = 2 * shape.m * shape.n * shape.k,
          .moved = shape.m * shape.k + shape.k * shape.n + shape.m * shape.n,
          .setup = [=](Workspace& work) -> Step {
            const auto [m, n, k] = shape;
            const GemmArgs args{
                .m = m,
                .n = n,
                .k = k,
                .a = random_matrix(work, m, k, form.transpose_a, form.gap),
                .b = random_matrix(work, k, n, form.transpose_b, form.gap),
                .c = work.watch("c", form.accumulate ? work.random(m * n) : work.blank(m * n)),
                .accumulate = form.accumulate,
                .bias = form.bias ? work.random(n) : nullptr};
            return [=](Backend& backend) { backend.gemm(args); };
          }};
}

/// When a's rows repeat, so do c's: a few rows from the reference then check the whole product.
Case timed_gemm_case(const Form& form, Shape shape) {
  constexpr Index kPeriod = 31;  // a prime, so that it lines up with no tile
  const auto with_rows = [form, n = shape.n, k = shape.k](Index m) {
    return [=](Workspace& work) -> Step {
      const Values period = work.uniform(kPeriod * k);
      Values a(m * k);
      for (Index i = 0; i < m; ++i) {
        for (Index j = 0; j < k; ++j) {
          a[form.transpose_a ? j * m + i : i * k + j] = period[i % kPeriod * k + j];
        }
      }
      const GemmArgs args{.m = m,
                          .n = n,
                          .k = k,
                          .a = {work.reals(a), form.transpose_a ? m : k, form.transpose_a},
                          .b = random_matrix(work, k, n, form.transpose_b, 0),
                          .c = work.output("c", m * n)};
      return [=](Backend& backend) { backend.gemm(args); };
    };
  };
  Case row = timed(gemm_case(form, shape));
  if (shape.m > 2 * kPeriod) {
    row.setup = with_rows(shape.m);
    row.shortcut = with_rows(kPeriod);
  }
  return row;
}

void add_timed_gemm_cases(Table& rows) {
  const auto add = [&](const Form& form, const std::vector<Shape>& shapes) {
    for (const Shape& shape : shapes) rows.push_back(timed_gemm_case(form, shape));
  };
  const Form nn{"nn"};
  const Form nt{"nt", false, true};
  const Form tn{"tn", true, false};
  const Form tt{"tt", true, true};
  add(nn, {{4, 4, 4}, {16, 16, 16}, {64, 64, 64}, {256, 256, 256}});
  add(nn, {{1024, 1024, 1024}, {2048, 2048, 2048}});
  add(nn, {{13, 17, 19}, {127, 131, 137}, {509, 521, 523}});  // primes
  // A step of a recurrent layer, and the input products of all its steps.
  add(nn, {{1, 512, 128}, {4, 512, 128}, {16, 512, 128}, {32, 512, 128}, {64, 2048, 512}});
  add(nn, {{2560, 512, 128}});
  add(nn, {{1, 2048, 2048}, {2048, 1, 512}, {2048, 7, 256}, {300, 72, 256}});  // skinny
  add(nn, {{512, 512, 1}, {512, 512, 8}, {32, 32, 8192}});                     // small and large k
  // Gradients: an input's reads the weights transposed, and the weights' the input.
  add(nt, {{1, 512, 128}, {32, 128, 512}, {2560, 128, 512}});
  add(tn, {{128, 512, 32}, {256, 72, 300}, {128, 512, 2560}});
  for (const Form& form : {nt, tn, tt}) add(form, {{127, 131, 137}, {1024, 1024, 1024}});
}

}  // namespace

void add_gemm_cases(Table& rows) {
  const std::vector<Shape> shapes = {
      {1, 1, 1},      {0, 5, 3},     {5, 0, 3},     {7, 19, 0}, {2, 70, 0},    // next to nothing
      {1, 243, 17},   {2, 115, 33},  {3, 211, 401},                            // few rows
      {4, 16, 5},     {5, 1, 7},     {6, 64, 4},    {7, 47, 1}, {11, 99, 13},  // edges of tiles
      {13, 33, 385},  {8, 21, 1153},                // k in several blocks
      {7, 331, 383},                                // n in several blocks
      {37, 2, 131},   {2, 37, 200},  {1, 272, 40},  // dot products, and b read along its rows
      {23, 72, 9},    {23, 19, 9},   {23, 11, 9},   // a vector more than a panel, on each target
      {61, 128, 300},                               // b read in place, and a gathered in groups
      {131, 37, 41},  {35, 133, 39}};               // tall, wide
  const std::vector<Form> forms = {
      {"nn"},
      {"nt", false, true},
      {"tn", true, false},
      {"tt", true, true},
      {.name = "nn+bias+gaps", .bias = true, .gap = 3},
      {.name = "nn+accumulate", .accumulate = true},
      {.name = "nt+bias+gaps", .transpose_b = true, .bias = true, .gap = 1},
      {.name = "tn+accumulate+gaps", .transpose_a = true, .accumulate = true, .gap = 7}};
  for (const Form& form : forms) {
    for (const Shape& shape : shapes) rows.push_back(gemm_case(form, shape));
  }
  add_timed_gemm_cases(rows);
}

}  // namespace reel::kernels::cases
