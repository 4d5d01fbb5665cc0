#pragma once

// What each kernel reads and writes. Every pointer is device memory, row-major and dense unless it
// has strides. Outputs are overwritten unless they are marked "+=".

#include <reel/kernels/cell.h>
#include <reel/kernels/packing.h>
#include <reel/kernels/types.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <span>

namespace reel::kernels {

// ---- Elements ----

using Dims = std::array<Index, kMaxRank>;

/// A strided input. A stride of zero broadcasts; without data, every element is `constant`.
struct Operand {
  const void* data = nullptr;
  Dims strides{};
  double constant = 0;
};

/// The elements that `copy` and `map` visit. The output may be one of the inputs.
struct Elements {
  int rank = 1;  ///< at least 1
  Dims sizes{};
  void* out = nullptr;
  Dims out_strides{};
  Operand a, b;
};

/// out = a, converted.
struct CopyArgs {
  Elements elements;
  DType to, from;
};

/// Comparisons give 1 or 0. The ops from `exp` on ignore b.
enum class MapOp {
  add,
  subtract,
  multiply,
  divide,
  maximum,
  minimum,
  equal,
  greater,
  gelu_slope,  ///< b times the slope of gelu at a
  exp,
  log,
  sqrt,
  sigmoid,
  tanh,
  gelu
};

/// out = op(a, b)
struct MapArgs {
  MapOp op;
  Elements elements;
};

enum class ReduceOp { sum, max };

struct ReduceArgs {
  ReduceOp op;
  Index outer, count, inner;
  const Real* x;           ///< [outer, count, inner]
  Real* out;               ///< [outer, inner]
  int* winners = nullptr;  ///< [outer, inner] for max: the first index that reaches it
};

// ---- Matrices ----

/// `leading` is the distance between rows as stored, which is before transposing.
struct Matrix {
  const Real* data;
  Index leading;
  bool transposed = false;
};

/// Weights that will not change again, copied into the form that a backend multiplies by fastest.
/// A backend that reads them where they lie makes no copy, and `packed` is then null.
struct Frozen {
  const void* packed = nullptr;
  /// Lets the backend round each of their columns to 255 levels, and each row that meets them to
  /// 127, and multiply in integers.
  bool int8 = false;
};

struct FreezeArgs {
  Index k, n;
  const Real* weights;  ///< [k, n]
  bool int8 = false;
  void* packed = nullptr;  ///< [frozen_bytes]
};

/// c = a b + bias, or c += a b
struct GemmArgs {
  Index m, n, k;
  Matrix a;  ///< [m, k]
  Matrix b;  ///< [k, n]
  Real* c;   ///< [m, n]
  bool accumulate = false;
  const Real* bias = nullptr;  ///< [n], only without `accumulate`
  Frozen frozen_b;             ///< likewise, and only if a is not transposed
};

// ---- Rows of a table ----

/// How the rows of a bag are combined: their sum, over their count, or over its square root.
enum class Combine { sum, mean, root };

/// Bag i holds ids[starts[i]] up to ids[starts[i + 1]], or just ids[i] when there are no starts.
/// An id of kNone stands for a row of zeros.
struct Bags {
  Index count, table_rows, width;
  Index capacity;  ///< of `ids`
  const int* ids;
  const int* starts = nullptr;  ///< [count + 1]
  Combine combine = Combine::sum;

  constexpr Index begin(Index bag) const { return starts != nullptr ? starts[bag] : bag; }
  constexpr Index end(Index bag) const { return begin(bag + 1); }

  /// What the bag's sum is multiplied by.
  template <class T>
  constexpr T weight(Index bag) const {
    const auto size = static_cast<T>(end(bag) - begin(bag));
    if (combine == Combine::sum || size == 0) return 1;
    return 1 / (combine == Combine::mean ? size : std::sqrt(size));
  }
};

struct GatherArgs {
  Bags bags;
  const Real* table;  ///< [table_rows, width]
  Real* out;          ///< [count, width]
};

/// The transpose of gather.
struct ScatterArgs {
  Bags bags;
  const Real* rows;        ///< [count, width]
  Real* table;             ///< [table_rows, width] +=
  int* touched = nullptr;  ///< [table_rows] set to 1 for each row added to
};

// ---- Random numbers ----

/// Names one array of random numbers. Each is a hash of this key and of the element's example,
/// position and unit, so that it depends on neither device, thread count nor packing.
struct RandomKey {
  std::uint64_t seed;
  const int* step;        ///< on the device, so that a replayed step draws afresh
  int draw;               ///< which of the step's arrays this is
  int first_example = 0;  ///< where this part begins, of a batch that processes share
};

enum class Distribution { uniform, normal };

/// Uniform on centre ± spread, or normal with spread as its standard deviation.
struct RandomArgs {
  RandomKey key;
  Distribution distribution;
  double centre, spread;
  Index count;
  Real* out;
};

/// Zeroes each element with probability `rate`, and divides the rest by 1 - rate.
struct DropoutArgs {
  RandomKey key;
  double rate;
  Index rows, width;
  const Real* x;
  Real* out;
  const int* sequence = nullptr;  ///< [rows] of a Packing; without it each row is an example
  const int* position = nullptr;  ///< [rows]
};

// ---- Scores ----

struct SoftmaxArgs {
  Index rows, classes;
  const Real* scores;
  Real* out;
  bool logarithm = false;
};

/// The target is 1 - smoothing on the label, plus smoothing spread over all classes.
struct CrossEntropyArgs {
  Index rows, classes;
  const Real* scores;  ///< [rows, classes]
  const int* labels;   ///< [rows] a row labelled kNone has no loss and no gradient
  double smoothing;
  Real* losses;  ///< [rows]
  Real* slopes;  ///< [rows, classes] the gradient of each row's loss
};

/// Cross-entropy among the words of the label's own class, each of which scores x . weights + bias.
/// Words are numbered class by class. The backward pass takes the forward pass's arguments.
struct WithinClassArgs {
  Index rows, width, words;
  Index largest;        ///< the most words in a class
  const int* class_of;  ///< [words]
  const int* starts;    ///< [classes + 1] each class's first word
  const Real* x;        ///< [rows, width]
  const Real* weights;  ///< [words, width]
  const Real* bias;     ///< [words]
  const int* labels;    ///< [rows] a row labelled kNone has no loss and no gradient
  int* classes;         ///< [rows] each label's class, or kNone
  Real* losses;         ///< [rows]
  Real* slopes;         ///< [rows, largest] of each score; only a class's worth of a row is written

  constexpr Index first_of(Index word) const { return starts[class_of[word]]; }
  constexpr Index end_of(Index word) const { return starts[class_of[word] + 1]; }
};

struct WithinClassGrads {
  const Real* losses;
  Real* x;
  Real* weights;           ///< +=
  Real* bias;              ///< +=
  int* touched = nullptr;  ///< [words] set to 1 for each row of `weights` added to
};

// ---- Sequences ----

/// Row numbers for `gather`, with kNone where there is no such row.
enum class RowMap {
  padded,    ///< [steps, batch] the row of each step of each sequence
  unpadded,  ///< [rows] each row's place in a [steps, batch] array
  last,      ///< [batch] each sequence's last row
  reversed,  ///< [rows] the row as far from the sequence's end as this one is from its start
  shifted,   ///< [rows] the row `shift` positions later in the same sequence
};

struct RowMapArgs {
  RowMap map;
  Packing packing;
  int* out;
  Index shift = 0;
};

enum class PoolOp { max, mean, sum };

/// An empty sequence pools to zeros.
struct PoolArgs {
  PoolOp op;
  Packing packing;
  Index width;
  const Real* in;  ///< forward: x [rows, width]; backward: the gradient [batch, width]
  Real* out;       ///< forward: [batch, width]; backward: x's gradient [rows, width] +=
  int* winners;    ///< [batch, width] for max: the position of the first maximum
};

// ---- Recurrent layers ----

/// CellShape says how they meet in z.
template <class Pointer>
struct RecurrentWeights {
  Pointer u = nullptr;  ///< [input, width]
  Pointer w = nullptr;  ///< [hidden, width]
  Pointer b = nullptr;  ///< [z_width]
};

/// Each is [directions, batch, hidden]. A null input is zeros; a null output is not wanted.
/// For a cell without memory, c is null.
template <class Pointer>
struct RecurrentState {
  Pointer h = nullptr;
  Pointer c = nullptr;
};

/// One layer, in one direction or both. The backward pass takes the forward pass's arguments.
struct RecurrentArgs {
  Cell cell;
  Packing packing;
  Index input, hidden;
  int directions;
  std::array<RecurrentWeights<const Real*>, 2> weights;
  const Real* x;  ///< [rows, input]
  RecurrentState<const Real*> initial;
  const Real* mask = nullptr;  ///< [directions, batch, hidden] scales h_{t-1} where it meets W
  Real* y = nullptr;           ///< [rows, directions * hidden]
  RecurrentState<Real*> final;
  Real* saved = nullptr;  ///< [recurrent_saved_size] written forward, used up backward

  constexpr Index width() const { return shape_of(cell).blocks * hidden; }
  constexpr Index z_width() const { return z_blocks(cell) * hidden; }
  /// The column of z at which h W starts.
  constexpr Index w_start() const { return shape_of(cell).shift * hidden; }
};

struct RecurrentGrads {
  Index window = 0;  ///< gradients stop at every multiple of this many steps; 0 for never
  const Real* y;
  RecurrentState<const Real*> final;
  Real* x = nullptr;  ///< null if not wanted
  RecurrentState<Real*> initial;
  std::array<RecurrentWeights<Real*>, 2> weights;  ///< +=
};

/// The loop through time alone, for prediction: x U is given, and nothing is kept for a backward
/// pass. Of `layer` it ignores `input`, each u, `x`, `mask` and `saved`.
struct UnrollArgs {
  RecurrentArgs layer;
  std::array<const Real*, 2> xu;  ///< [xu_rows, width] for each direction, without the bias
  Index xu_rows;
  /// [rows] the row of `xu` that each row uses, or kNone for zeros and in spare rows. Without it,
  /// each uses its own.
  const int* places = nullptr;
  std::array<Frozen, 2> frozen_w;

  constexpr Index place_of(Index row) const { return places != nullptr ? places[row] : row; }
};

// ---- Transformers ----

/// The gradient of a kernel's output, and where to write that of its input.
struct InputGrad {
  const Real* y;
  Real* x;
};

/// y = normal * gain + bias, where `normal` is each row of x + residual with a mean of 0 and a
/// variance of 1. The backward pass takes the forward pass's arguments, and gives the gradient of
/// that sum.
struct NormalizeArgs {
  Index rows, width;
  const Real* x;
  const Real* residual;  ///< or null
  const Real* gain;      ///< [width]
  const Real* bias;      ///< [width]
  double epsilon;        ///< added to the variance
  Real* y;
  Real* normal = nullptr;  ///< kept for the backward pass, if given
  Real* scales = nullptr;  ///< [rows] likewise: one over each row's deviation
};

/// For each head, each row's result is the values of its own sequence, weighted by the softmax of
/// scale * query . key. The backward pass takes the forward pass's arguments.
struct AttentionArgs {
  static constexpr Index kMostWidth = 128;

  Packing packing;
  Index heads, width;  ///< of one head
  const Real* x;       ///< [rows, 3, heads, width] queries, keys and values
  Real* y;             ///< [rows, heads, width]

  constexpr Index query(Index row, Index head) const { return (3 * row * heads + head) * width; }
  constexpr Index key(Index row, Index head) const { return query(row, heads + head); }
  constexpr Index value(Index row, Index head) const { return query(row, 2 * heads + head); }
  constexpr Index result(Index row, Index head) const { return (row * heads + head) * width; }

  template <class T>
  T scale() const {
    return 1 / std::sqrt(static_cast<T>(width));
  }
};

// ---- Conditional random field ----

/// A path of tags scores the sum of its emissions and transitions.
struct Chain {
  Packing packing;
  Index tags;
  const Real* emissions;  ///< [rows, tags]
  /// [tags + 2, tags], from row to column. Row `tags` scores a path's first tag and row
  /// `tags + 1` its last. Minus infinity forbids a move; some path must remain.
  const Real* transitions;

  constexpr Index start_row() const { return tags; }
  constexpr Index end_row() const { return tags + 1; }
};

/// The loss is log Z minus the score of the labelled path. Without labels it is log Z alone, and
/// the emissions' slopes are then each tag's probability. A sequence whose first label is kNone
/// has no loss and no gradient.
struct CrfArgs {
  Chain chain;
  const int* labels;        ///< [rows] or null
  Real* losses;             ///< [batch]
  Real* emission_slopes;    ///< [rows, tags] the gradient of the losses' sum
  Real* transition_slopes;  ///< [tags + 2, tags] the same; null if not wanted

  constexpr bool skips(Index seq) const {
    return chain.packing.lengths[seq] == 0 ||
           (labels != nullptr && labels[chain.packing.row(seq, 0)] == kNone);
  }
};

struct ViterbiArgs {
  Chain chain;
  int* path;  ///< [rows] kNone in spare rows
};

// ---- Optimisers ----

/// One parameter. With `touched`, only the marked rows are read and updated.
struct Trainable {
  Index rows, width;
  Real* value;
  Real* grad;
  Real* momentum = nullptr;  ///< for sgd and adam
  Real* variance = nullptr;  ///< for rmsprop and adam
  int* touched = nullptr;    ///< [rows]
};

struct GradNormArgs {
  std::span<const Trainable> parameters;  ///< the span itself is host memory
  Real* norm;                             ///< [1] of all the gradients as one vector
};

enum class UpdateRule { sgd, rmsprop, adam };

/// Updates the values, then clears the gradients and the `touched` marks.
struct UpdateArgs {
  UpdateRule rule;
  std::span<const Trainable> parameters;
  const Real* learning_rate;  ///< [1]
  const int* step;            ///< [1] 1 for the first update
  double momentum_decay = 0, variance_decay = 0, epsilon = 0, weight_decay = 0;
  const Real* grad_norm = nullptr;  ///< [1] if given, gradients are scaled down to `max_norm`
  double max_norm = 0;
};

}  // namespace reel::kernels
