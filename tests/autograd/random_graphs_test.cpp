// Random expressions, whose ops meet shared inputs, broadcasts and views in any order.

#include <algorithm>
#include <array>

#include "support/dice.h"
#include "support/problem.h"

namespace reel {
namespace {

constexpr int kInputs = 3, kOps = 14;
constexpr int kMostRank = 4;
constexpr Index kMostElements = 200;

Shape random_shape(Dice& dice) {
  std::vector<Index> sizes(dice.between(0, 3));
  for (Index& size : sizes) size = dice.one_in(40) ? 0 : dice.between(1, 4);
  return Shape(sizes);
}

/// Grows a graph an op at a time. Any earlier node may be an input, any number of times.
class Graph {
 public:
  Graph(Dice dice, std::vector<Var> inputs) : dice_(dice), nodes_(std::move(inputs)) {
    for (int i = 0; i < kOps; ++i) {
      const Var y = random_op(any_node());
      if (y.shape().rank() <= kMostRank && y.value().count() <= kMostElements) nodes_.push_back(y);
    }
  }

  /// The last node and some others. The rest get a gradient only through those, or none.
  Var output() {
    std::vector<Var> parts = {flat(nodes_.back())};
    for (const Var node : nodes_) {
      if (dice_.one_in(3)) parts.push_back(flat(node));
    }
    return concat(parts, 0);
  }

 private:
  Var any_node() { return dice_.one_in(3) ? nodes_.back() : dice_.one_of(nodes_); }
  int any_axis(Var x) { return dice_.between(-x.shape().rank(), x.shape().rank() - 1); }

  /// Some node, or its leading elements over and over, in this shape.
  Var node_of_shape(const Shape& shape) {
    const Var x = any_node();
    if (x.shape() == shape) return x;
    const Index count = x.value().count();
    if (count == 0) return broadcast_to(sum(x), shape);
    const Var copies = broadcast_to(flat(x), {divide_up(shape.count(), count), count});
    return reshape(slice(flat(copies), 0, 0, shape.count()), shape);
  }

  /// A node that broadcasts with x.
  Var partner_of(Var x) {
    const Var other = any_node();
    bool fits = true;
    for (int axis = -std::min(x.shape().rank(), other.shape().rank()); axis < 0; ++axis)
      fits =
          fits && (x.size(axis) == other.size(axis) || x.size(axis) == 1 || other.size(axis) == 1);
    return fits ? other : node_of_shape(x.shape().with(any_axis(x), 1));
  }

  Var random_op(Var x) {
    switch (dice_.between(0, x.shape().rank() == 0 ? 2 : 6)) {
      case 0: return unary(x);
      case 1: return binary(x, partner_of(x));
      case 2: return with_new_axis(x, dice_.between(0, x.shape().rank()));
      case 3: return product(x);
      case 4: return reduction(x, any_axis(x));
      default: return rearranged(x, any_axis(x));
    }
  }

  Var unary(Var x) {
    switch (dice_.between(0, 7)) {
      case 0: return tanh(x);
      case 1: return exp(sigmoid(x));
      case 2: return relu(x);
      case 3: return gelu(x);
      case 4: return log(softplus(x) + 1);
      case 5: return sqrt(abs(x) + 1);
      case 6: return 0.5 - x;
      default: return -x;
    }
  }

  Var binary(Var a, Var b) {
    switch (dice_.between(0, 5)) {
      case 0: return a + b;
      case 1: return a - b;
      case 2: return a * b;
      case 3: return a / (b * b + 1);
      case 4: return maximum(a, b);
      default: return minimum(a, b);
    }
  }

  Var with_new_axis(Var x, int axis) {
    if (dice_.one_in(2)) return stack(std::array{x, node_of_shape(x.shape())}, axis);
    return broadcast_to(unsqueeze(x, axis), x.shape().inserted(axis, dice_.between(1, 3)));
  }

  Var product(Var x) {
    if (x.shape().rank() >= 2 && dice_.one_in(3)) return matmul(x, transpose(tanh(x)));
    const Index width = dice_.between(1, 4);
    const Var weight = node_of_shape({x.size(-1), width});
    return dice_.one_in(2) ? matmul(x, weight) : affine(x, weight, node_of_shape({width}));
  }

  Var reduction(Var x, int axis) {
    switch (x.value().count() == 0 ? 0 : dice_.between(0, 4)) {
      case 0: return sum(x, axis);
      case 1: return mean(x, axis);
      case 2: return max(x, axis);
      case 3: return softmax(x);
      default: return log_softmax(x);
    }
  }

  Var rearranged(Var x, int axis) {
    const Index size = x.size(axis);
    switch (dice_.between(0, x.value().count() == 0 ? 2 : 4)) {
      case 0: return transpose(x, axis, any_axis(x));
      case 1: return concat({x, node_of_shape(x.shape().with(axis, dice_.between(0, 2))), x}, axis);
      case 2: {
        const Index begin = dice_.between(0, size / 2);
        return slice(x, axis, begin, dice_.between(std::min(begin + 1, size), size));
      }
      case 3: return select(x, axis, dice_.between(0, size - 1));
      default: {
        std::vector<int> ids(dice_.between(1, 4));
        for (int& id : ids) id = dice_.between(kNone, x.size(0) - 1);
        const Var table = x.shape().rank() == 1 ? unsqueeze(x, 1) : x;
        return gather(table, ints_of(x.tape().context(), ids));
      }
    }
  }

  Dice dice_;
  std::vector<Var> nodes_;
};

MakeProblem random_graph(Dice& dice) {
  std::array<Shape, kInputs> shapes;
  for (Shape& shape : shapes) shape = random_shape(dice);
  return [=](Context& context) {
    Parameters inputs;
    for (const Shape& shape : shapes)
      inputs.push_back({std::to_string(inputs.size()), random_parameter(context, shape)});
    return Problem{inputs, [=](Tape& tape) {
                     std::vector<Var> leaves;
                     for (const auto& input : inputs) leaves.push_back(tape.use(input.parameter));
                     return Graph(dice, leaves).output();
                   }};
  };
}

TEST(RandomGraphs, AgreeWithFiniteDifferences) {
  for_each_seed(
      500, [](Dice& dice) { expect_right_gradients(random_graph(dice), {.max_elements = 4}); });
}

TEST(RandomGraphs, GiveTheSameOnEveryDevice) {
  for_each_seed(30, [](Dice& dice) {
    const MakeProblem make = random_graph(dice);
    expect_on_every_device(make, reference_outcome(make));
  });
}

}  // namespace
}  // namespace reel
