// softmax and cross_entropy.

#include "cases/families.h"

namespace reel::kernels::cases {
namespace {

struct Shape {
  Index rows, classes;
  Index scale = 3;
  bool masked = false;  // every odd class scores minus infinity

  std::string name() const {
    return fmt::format("{}x{}-scale-{}{}", rows, classes, scale, masked ? "-masked" : "");
  }

  Real* scores(Workspace& work) const {
    Values values = work.uniform(rows * classes, static_cast<double>(scale));
    for (Index i = 0; masked && i < rows * classes; ++i) {
      if (i % classes % 2 == 1) values[i] = -kInf;
    }
    return work.reals(values);
  }
};

/// A row with all but its setup. A score less the top one is off by an epsilon of their scale.
Case described(const std::string& variant, Shape shape) {
  return {.name = fmt::format("{}/{}", variant, shape.name()),
          .roundings = 4 + shape.scale + shape.classes,
          .flops = 4 * shape.rows * shape.classes,
          .moved = 2 * shape.rows * shape.classes};
}

Case softmax_case(Shape shape, bool logarithm) {
  Case row = described(logarithm ? "softmax/log" : "softmax/plain", shape);
  row.setup = [=](Workspace& work) -> Step {
    const SoftmaxArgs args{shape.rows, shape.classes, shape.scores(work),
                           work.output("out", shape.rows * shape.classes), logarithm};
    return [=](Backend& backend) { backend.softmax(args); };
  };
  return row;
}

Case cross_entropy_case(Shape shape, double smoothing) {
  Case row = described(smoothing > 0 ? "cross_entropy/smoothed" : "cross_entropy/plain", shape);
  row.differentiable = true;
  row.setup = [=](Workspace& work) -> Step {
    std::vector<int> labels = work.integers(shape.rows, 0, static_cast<int>(shape.classes) - 1);
    for (Index i = 0; i < shape.rows; ++i) {
      if (shape.masked) labels[i] -= labels[i] % 2;
      if (i % 7 == 2) labels[i] = kNone;
    }
    const CrossEntropyArgs args{shape.rows,
                                shape.classes,
                                shape.scores(work),
                                work.ints(labels),
                                smoothing,
                                work.output("losses", shape.rows),
                                work.output("slopes", shape.rows * shape.classes)};
    work.objective = {{args.losses}};
    work.gradients = {{args.scores, args.slopes}};
    return [=](Backend& backend) { backend.cross_entropy(args); };
  };
  return row;
}

}  // namespace

void add_score_cases(Table& rows) {
  const std::vector<Shape> shapes = {{0, 3},       {1, 1},           {5, 3},    {9, 16},
                                     {9, 37, 200}, {9, 37, 3, true}, {3, 1031}, {151, 73}};
  for (const Shape& shape : shapes) {
    rows.push_back(softmax_case(shape, false));
    rows.push_back(softmax_case(shape, true));
    rows.push_back(cross_entropy_case(shape, 0));
    if (!shape.masked) rows.push_back(cross_entropy_case(shape, 0.1));
  }
  for (const Shape shape : {Shape{320, 72}, Shape{64, 10000}}) {
    rows.push_back(timed(softmax_case(shape, false)));
    rows.push_back(timed(cross_entropy_case(shape, 0.05)));
  }
}

}  // namespace reel::kernels::cases
