// gather and scatter.

#include <algorithm>
#include <numeric>

#include "cases/families.h"

namespace reel::kernels::cases {
namespace {

struct Shape {
  Index count, table_rows, width;
  int largest_bag;  // 0 for plain ids, without starts
};

Bags random_bags(Workspace& work, Shape shape, Combine combine) {
  Bags bags{shape.count, shape.table_rows, shape.width, 0, nullptr, nullptr, combine};
  Index ids = shape.count;
  if (shape.largest_bag > 0) {
    const std::vector<int> sizes = work.integers(shape.count, 0, shape.largest_bag);
    std::vector<int> starts(shape.count + 1);
    std::partial_sum(sizes.begin(), sizes.end(), starts.begin() + 1);
    bags.starts = work.ints(starts);
    ids = starts.back();
  }
  bags.capacity = ids;
  std::vector<int> values = work.integers(ids, kNone, static_cast<int>(shape.table_rows) - 1);
  values.push_back(kGarbage);  // spare capacity
  bags.ids = work.ints(values);
  return bags;
}

/// A row with all but its setup.
Case described(const std::string& kernel, const Named<Combine>& combine, Shape shape) {
  const Index ids = shape.count * std::max(1, shape.largest_bag / 2);
  return {.name = fmt::format("{}/{}/{}x{}-of-{}", kernel, combine.name, shape.count, shape.width,
                              shape.table_rows),
          // A bag's sum, or twice a table row's usual share of the ids.
          .roundings = 4 + shape.largest_bag + 2 * ids / shape.table_rows,
          .flops = 2 * ids * shape.width,
          .moved = (ids + shape.count) * shape.width};
}

Case gather_case(const Named<Combine>& combine, Shape shape) {
  Case row = described("gather", combine, shape);
  row.setup = [=](Workspace& work) -> Step {
    const GatherArgs args{random_bags(work, shape, combine.value),
                          work.random(shape.table_rows * shape.width),
                          work.output("out", shape.count * shape.width)};
    return [=](Backend& backend) { backend.gather(args); };
  };
  return row;
}

/// A benchmark runs scatter alone. The other rows gather too, and check it as gather's gradient.
Case scatter_case(const Named<Combine>& combine, Shape shape, bool benchmark = false) {
  Case row = described("scatter", combine, shape);
  row.benchmark = benchmark;
  row.differentiable = !benchmark;
  row.setup = [=](Workspace& work) -> Step {
    const Index size = shape.table_rows * shape.width;
    ScatterArgs args{random_bags(work, shape, combine.value),
                     work.random(shape.count * shape.width),
                     work.watch("table", work.random(size))};
    if (combine.value != Combine::mean) {
      args.touched = work.watch("touched", work.ints(work.integers(shape.table_rows, 0, 1)));
    }
    if (benchmark) return [=](Backend& backend) { backend.scatter(args); };

    const GatherArgs forward{args.bags, work.random(size), work.blank(shape.count * shape.width)};
    work.objective = {{forward.out, args.rows}};
    work.gradients = {{forward.table, args.table}};
    return [=](Backend& backend) {
      backend.gather(forward);
      backend.scatter(args);
    };
  };
  return row;
}

}  // namespace

void add_lookup_cases(Table& rows) {
  const Named<Combine> plain{"ids", Combine::sum};
  const Named<Combine> root{"root", Combine::root};
  for (const auto& combine : {plain, {"sum", Combine::sum}, {"mean", Combine::mean}, root}) {
    const int bag = combine.name == plain.name ? 0 : 5;
    for (const Shape shape : {Shape{0, 3, 5, bag}, Shape{3, 1, 1, bag}, Shape{23, 7, 37, bag},
                              Shape{331, 203, 67, bag}, Shape{331, 2, 3, bag}}) {
      rows.push_back(gather_case(combine, shape));
      rows.push_back(scatter_case(combine, shape));
    }
  }
  const auto add_timed = [&](const Named<Combine>& combine, Shape shape) {
    rows.push_back(timed(gather_case(combine, shape)));
    rows.push_back(scatter_case(combine, shape, true));
  };
  add_timed(plain, {9, 12000, 128, 0});
  add_timed(plain, {320, 12000, 128, 0});
  add_timed(root, {320, 12000, 128, 20});
  add_timed(root, {4099, 30011, 101, 20});
}

}  // namespace reel::kernels::cases
