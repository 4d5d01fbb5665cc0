#pragma once

#include <reel/tensor/tensor.h>

#include <memory>
#include <string>
#include <vector>

namespace reel {

/// A tensor that is learned. Copies share the value and the gradient.
class Parameter {
 public:
  /// `by_rows` is for tables of which a step reads a few rows: only those are then updated.
  enum class Updates { whole, by_rows };

  /// Takes a copy of `initial`.
  explicit Parameter(const Tensor& initial, Updates updates = Updates::whole);

  const Tensor& value() const { return state_->value; }
  /// The sum of every backward pass since it was last cleared. It is made on first use, so a model
  /// that only predicts has none.
  const Tensor& grad() const;
  /// i32 [rows] 1 for each row that has a gradient. Undefined unless updates are by rows.
  const Tensor& touched() const;
  void clear_grad() const;

  bool operator==(const Parameter&) const = default;

 private:
  struct State {
    Tensor value, grad, touched;
    Updates updates;
  };

  std::shared_ptr<State> state_;
};

struct NamedParameter {
  std::string name;
  Parameter parameter;
};

using Parameters = std::vector<NamedParameter>;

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
