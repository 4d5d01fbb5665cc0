#include "cpu/blas.h"

#include <cblas.h>
#include <semaphore.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

// OpenBLAS's constructor, which does nothing the second time.
extern "C" void gotoblas_init();
// OpenBLAS's own way to end its threads, which it uses before a fork and at exit.
extern "C" int blas_thread_shutdown_();  // NOLINT(readability-identifier-naming)

namespace reel::kernels {
namespace {

/// Each call takes one of OpenBLAS's buffers, and it has two for each thread that it was built for.
/// With more callers than that it prints a warning, and may end the process.
sem_t free_buffers;

/// Our pool does all the threading. OpenBLAS starts threads of its own when it is loaded, and they
/// would spin for tens of milliseconds before they slept.
void use_one_thread() __attribute__((constructor));
void use_one_thread() {
  gotoblas_init();  // the linker puts it after this one, and the next call would crash without it
  openblas_set_num_threads(1);
  blas_thread_shutdown_();
  const char* most_threads = std::strrchr(openblas_get_config(), '=') + 1;  // "... MAX_THREADS=64"
  sem_init(&free_buffers, 0, 2 * static_cast<unsigned>(std::strtoul(most_threads, nullptr, 10)));
}

struct BlasMatrix {
  CBLAS_TRANSPOSE transpose;
  blasint leading;
};

/// BLAS wants a leading dimension of at least a stored row's length, even with a single row.
BlasMatrix describe(View view, Index rows, Index columns) {
  if (view.column == 1 && (rows == 1 || view.row >= columns)) {
    return {CblasNoTrans, static_cast<blasint>(std::max({view.row, columns, Index{1}}))};
  }
  return {CblasTrans, static_cast<blasint>(std::max({view.column, rows, Index{1}}))};
}

}  // namespace

void blas_multiply(const Product& product) {
  const auto& [m, n, k, a, b, c, c_row, addend, frozen, first_column] = product;
  const bool adds = addend.data != nullptr;
  for (Index i = 0; i < m && adds && addend.data != c; ++i) {
    std::copy_n(addend.from(i, 0).data, n, c + i * c_row);
  }
  const BlasMatrix left = describe(a, m, k);
  const BlasMatrix right = describe(b, k, n);
  while (sem_wait(&free_buffers) != 0) continue;  // a signal cut the wait short
  cblas_sgemm(CblasRowMajor, left.transpose, right.transpose, static_cast<blasint>(m),
              static_cast<blasint>(n), static_cast<blasint>(k), 1, a.data, left.leading, b.data,
              right.leading, adds ? 1 : 0, c, static_cast<blasint>(c_row));
  sem_post(&free_buffers);
}

}  // namespace reel::kernels
