#include <reel/tensor/lookup.h>

namespace reel {
namespace {

/// A lookup in one table, in the kernels' terms. It keeps alive what `bags` points at.
struct Plan {
  Tensor ids, starts;
  Shape result;
  kernels::Bags bags{};

  Plan(const Tensor& table, const Lookup& lookup)
      : ids(lookup.ids.on(table.context()).contiguous()), result(ids.shape()) {
    if (lookup.starts.defined()) {
      starts = lookup.starts.on(table.context()).contiguous();
      if (starts.rank() != 1 || starts.count() == 0) {
        throw Error("gather: starts has shape {}, but must be [bags + 1]", starts.shape().text());
      }
      result = {starts.count() - 1};
    }
    bags = {.count = result.count(),
            .table_rows = table.size(0),
            .width = table.shape().without(0).count(),
            .capacity = ids.count(),
            .ids = ids.ints(),
            .starts = starts.defined() ? starts.ints() : nullptr,
            .combine = lookup.combine};
    for (int axis = 1; axis < table.rank(); ++axis) result = result.inserted(-1, table.size(axis));
  }
};

}  // namespace

Tensor gather(const Tensor& table, const Lookup& lookup) {
  const Plan plan(table, lookup);
  Tensor out = Tensor::empty(table.context(), plan.result);
  table.context().backend().gather({plan.bags, table.contiguous().reals(), out.reals()});
  return out;
}

void scatter_add(const Tensor& table, const Lookup& lookup, const Tensor& rows,
                 const Tensor& touched) {
  const Plan plan(table, lookup);
  expect_shape(rows, plan.result, "what is scattered");
  if (touched.defined()) expect_shape(touched, {table.size(0)}, "the marks of touched rows");
  table.context().backend().scatter({plan.bags, rows.on(table.context()).contiguous().reals(),
                                     table.reals(), touched.defined() ? touched.ints() : nullptr});
}

}  // namespace reel
