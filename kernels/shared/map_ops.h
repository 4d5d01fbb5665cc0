// What each MapOp does to one element. Included as cells.h is; it also needs exp, log, sqrt and
// normal_below.

/// Calls `run` with a function of (a, b) for `op`. A NaN in either gives NaN, except to compare.
template <class F>
constexpr void with_map_op(MapOp op, const F& run) {
  switch (op) {
    case MapOp::add: return run([](auto a, auto b) { return a + b; });
    case MapOp::subtract: return run([](auto a, auto b) { return a - b; });
    case MapOp::multiply: return run([](auto a, auto b) { return a * b; });
    case MapOp::divide: return run([](auto a, auto b) { return a / b; });
    case MapOp::maximum:
      return run([](auto a, auto b) { return where(a < b, b, where(a >= b, a, a + b)); });
    case MapOp::minimum:
      return run([](auto a, auto b) { return where(a > b, b, where(a <= b, a, a + b)); });
    case MapOp::equal:
      return run([]<class V>(V a, V b) { return where(a == b, constant<V>(1), constant<V>(0)); });
    case MapOp::greater:
      return run([]<class V>(V a, V b) { return where(a > b, constant<V>(1), constant<V>(0)); });
    case MapOp::gelu_slope:
      return run([]<class V>(V a, V b) {
        const V density = exp(a * a * constant<V>(-0.5)) * constant<V>(0.3989422804014327);
        return b * (normal_below(a) + a * density);
      });
    case MapOp::exp: return run([](auto a, auto) { return exp(a); });
    case MapOp::log: return run([](auto a, auto) { return log(a); });
    case MapOp::sqrt: return run([](auto a, auto) { return sqrt(a); });
    case MapOp::sigmoid: return run([](auto a, auto) { return sigmoid(a); });
    case MapOp::tanh: return run([](auto a, auto) { return tanh(a); });
    case MapOp::gelu: return run([](auto a, auto) { return a * normal_below(a); });
  }
}
