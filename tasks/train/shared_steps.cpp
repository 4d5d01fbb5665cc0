#include "train/shared_steps.h"

#include <reel/autograd/ops.h>
#include <reel/tensor/lookup.h>
#include <reel/tensor/math.h>

#include <algorithm>

#include "train/batches.h"
#include "train/broadcast.h"

namespace reel {
namespace {

/// A batch is sorted by length, so its parts are cut to equal tokens and not to equal counts.
Index start_of_part(std::span<const int> batch, std::span<const int> lengths, int part, int parts) {
  const auto work = [&](int example) { return Index{std::max(1, lengths[example])}; };
  Index total = 0;
  for (const int example : batch) total += work(example);
  Index start = 0;
  for (Index before = 0; before * parts < part * total; ++start) before += work(batch[start]);
  return start;
}

}  // namespace

SharedSteps::SharedSteps(Context& context, Task& task, Ranks& ranks)
    : context_(context), task_(task), ranks_(ranks), weight_(Tensor::lasting(context, {})) {
  if (context.device().real() != DType::f32) throw Error("ranks share gradients in f32 alone");
  for (const auto& [name, parameter] : task.parameters()) {
    if (!std::ranges::contains(parameters_, parameter)) parameters_.push_back(parameter);
  }
}

void SharedSteps::find_gradients(std::span<const int> batch, std::span<const int> lengths,
                                 Tally& tally) {
  const Index first = start_of_part(batch, lengths, ranks_.rank(), ranks_.count());
  const Index end = start_of_part(batch, lengths, ranks_.rank() + 1, ranks_.count());
  const auto own = batch.subspan(first, end - first);
  if (own.empty()) {
    context_.begin_step();  // as the others' tapes do
  } else {
    const std::uint64_t key = task_.upload(own);
    weight_.fill(task_.weigh(own, batch));
    context_.set_first_example(static_cast<int>(first));
    context_.replay(key_of({static_cast<Index>(key), first}), [&] {
      Tape tape(context_);
      StepResult result = task_.step(tape);
      result.loss = result.loss * tape.constant(weight_);
      tape.backward(result.loss);
      tally.add(result);
    });
    context_.set_first_example(0);
  }
  add_up_gradients();
}

// They go in one message, and of an embedding only the rows in use.
void SharedSteps::add_up_gradients() {
  struct Part {
    Parameter parameter;
    Tensor rows, values;
    Index at;
  };
  std::vector<Part> parts;
  Index size = 0;
  for (const Parameter& parameter : parameters_) {
    const Tensor rows = parameter.touched().defined() ? rows_in_use(parameter) : Tensor();
    const Tensor values = rows.defined() ? gather(parameter.grad(), {rows}) : parameter.grad();
    parts.push_back({parameter, rows, values, std::exchange(size, size + values.count())});
  }
  if (std::ssize(sums_) < size) sums_.resize(size);
  kernels::Backend& backend = context_.backend();
  const auto bytes = [](const Tensor& tensor) { return tensor.count() * size_of(tensor.type()); };
  for (const auto& [parameter, rows, values, at] : parts)
    backend.download(sums_.data() + at, values.data(), bytes(values));
  ranks_.sum(std::span(sums_).first(size));
  for (const auto& [parameter, rows, values, at] : parts) {
    if (rows.defined()) scatter_add(parameter.grad(), {rows}, -values);  // leaves exact zeros
    backend.upload(values.data(), sums_.data() + at, bytes(values));
    if (rows.defined()) scatter_add(parameter.grad(), {rows}, values);
  }
}

Tensor SharedSteps::rows_in_use(const Parameter& table) {
  constexpr Index kBits = 64;
  const Index count = table.touched().count();
  const Index bytes = count * size_of(DType::i32);
  marks_.resize(count);
  context_.backend().download(marks_.data(), table.touched().data(), bytes);
  bits_.assign(divide_up(count, kBits), 0);
  for (Index row = 0; row < count; ++row) {
    if (marks_[row] != 0) bits_[row / kBits] |= std::uint64_t{1} << row % kBits;
  }
  ranks_.unite(bits_);
  rows_.clear();
  for (Index word = 0; word < std::ssize(bits_); ++word) {
    for (std::uint64_t bits = bits_[word]; bits != 0; bits &= bits - 1)
      rows_.push_back(static_cast<int>(word * kBits) + std::countr_zero(bits));
  }
  for (const int row : rows_) marks_[row] = 1;
  context_.backend().upload(table.touched().data(), marks_.data(), bytes);
  const bool is_most = 4 * std::ssize(rows_) > 3 * count;
  return is_most ? Tensor() : Tensor::from(context_, {std::ssize(rows_)}, rows_);
}

void SharedSteps::agree_on_weights() {
  for (const Parameter& parameter : parameters_) broadcast(ranks_, parameter.value());
}

void SharedSteps::agree_on(std::optional<Evaluation>& dev) {
  if (!dev) return;
  const auto take = [&](double& value) {
    ranks_.broadcast(std::as_writable_bytes(std::span(&value, 1)), 0);
  };
  take(dev->loss);
  for (Figure& score : dev->scores) take(score.value);
}

}  // namespace reel
