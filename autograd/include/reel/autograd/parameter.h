#pragma once

#include <reel/tensor/tensor.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace reel {

struct FreezeOptions {
  bool int8 = false;  ///< lets a CPU multiply in 8-bit integers, which is faster and less exact
};

/// A tensor that is learned. Copies share the value and the gradient.
class Parameter {
 public:
  /// `by_rows` is for tables of which a step reads a few rows: only those are then updated.
  enum class Updates { whole, by_rows };

  /// Takes a copy of `initial`.
  explicit Parameter(const Tensor& initial, Updates updates = Updates::whole);
  /// Uniform on (-bound, bound), unless the context is loading.
  static Parameter uniform(Context& context, const Shape& shape, double bound,
                           Updates updates = Updates::whole);

  const Tensor& value() const { return state_->value; }
  Updates updates() const { return state_->updates; }
  /// The sum of every backward pass since it was last cleared. It is made on first use, so a model
  /// that only predicts has none.
  const Tensor& grad() const;
  /// i32 [rows] 1 for each row that has a gradient. Undefined unless updates are by rows.
  const Tensor& touched() const;
  void clear_grad() const;

  /// Before any other use, makes `value` its own, with no copy. That must own its memory.
  void adopt(const Tensor& value) const;

  /// Ends its learning: the value must not be changed again, and `grad` throws. In return the
  /// device may pack a matrix once, for all the predictions to come.
  void freeze(const FreezeOptions& options = {}) const;
  const std::optional<kernels::Frozen>& frozen() const { return state_->frozen; }

  bool operator==(const Parameter&) const = default;

 private:
  struct State {
    Tensor value, grad, touched;
    Updates updates;
    std::optional<kernels::Frozen> frozen;
    std::shared_ptr<void> packed;  // what that points at
  };

  explicit Parameter(State state) : state_(std::make_shared<State>(std::move(state))) {}

  std::shared_ptr<State> state_;
};

struct NamedParameter {
  std::string name;
  Parameter parameter;
};

using Parameters = std::vector<NamedParameter>;

void freeze(const Parameters& parameters, const FreezeOptions& options = {});

/// Adds `more` to `list`, with "prefix." before each name.
void append(Parameters& list, const std::string& prefix, const Parameters& more);

/// The parameters of several layers, named "0.weight", "1.bias" and so on.
template <class... Layers>
Parameters parameters(const Layers&... layers) {
  Parameters all;
  int count = 0;
  (append(all, std::to_string(count++), layers.parameters()), ...);
  return all;
}

}  // namespace reel
