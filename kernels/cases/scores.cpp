// softmax, cross_entropy and within_class.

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

/// Class c has from 1 to `largest` words, and class 0 has the most.
Case within_class_case(Index rows, Index width, int classes, int largest) {
  std::vector<int> class_of;
  std::vector<int> starts = {0};
  for (int c = 0; c < classes; ++c) {
    class_of.resize(class_of.size() + largest - c * 7 % largest, c);
    starts.push_back(static_cast<int>(class_of.size()));
  }
  const int words = starts.back();
  Case row{.name = fmt::format("within_class/both/{}x{}-{}-of-{}", rows, width, classes, largest),
           .roundings = 8 + 2 * width + largest + 4 * rows / classes,
           .flops = 4 * rows * width * largest,  // a label's class has two thirds of the largest
           .moved = 2 * (rows + words) * width,
           .differentiable = true};
  row.setup = [=](Workspace& work) -> Step {
    std::vector<int> labels = work.integers(rows, 0, words - 1);
    for (Index i = 2; i < rows; i += 7) labels[i] = kNone;
    const WithinClassArgs args{rows,
                               width,
                               words,
                               largest,
                               work.ints(class_of),
                               work.ints(starts),
                               work.random(rows * width),
                               work.random(words * width),
                               work.random(words),
                               work.ints(labels),
                               work.int_output("classes", rows),
                               work.output("losses", rows),
                               work.blank(rows * largest)};
    const WithinClassGrads grads{work.random(rows), work.output("x", rows * width),
                                 work.watch("weights", work.random(words * width)),
                                 work.watch("bias", work.random(words)),
                                 work.watch("touched", work.ints(work.integers(words, 0, 1)))};
    work.objective = {{args.losses, grads.losses}};
    work.gradients = {{args.x, grads.x}, {args.weights, grads.weights}, {args.bias, grads.bias}};
    return [=](Backend& backend) {
      backend.within_class_forward(args);
      backend.within_class_backward(args, grads);
    };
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
  rows.insert(rows.end(),
              {within_class_case(0, 3, 2, 2), within_class_case(1, 1, 1, 1),
               within_class_case(9, 37, 13, 8), within_class_case(5, 3, 2, 531),
               within_class_case(83, 19, 7, 45), timed(within_class_case(31, 101, 53, 47)),
               timed(within_class_case(1280, 128, 256, 160))});
  for (const Shape shape : {Shape{1, 7}, Shape{320, 72}, Shape{6400, 67}, Shape{64, 10000}}) {
    rows.push_back(timed(softmax_case(shape, false)));
    rows.push_back(timed(cross_entropy_case(shape, 0.05)));
  }
}

}  // namespace reel::kernels::cases
