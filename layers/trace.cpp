#include <reel/layers/trace.h>

#include <algorithm>
#include <cmath>

#include "recurrent_layer.h"

namespace reel {
namespace {

Trace trace_of(const Unrolled& pass, Index sequence) {
  const LayerInput& layer = pass.layer;
  const Layout& layout = layer.x.layout;
  if (sequence < 0 || sequence >= layout.batch()) {
    throw Error("cannot trace sequence {} of a batch of {}", sequence, layout.batch());
  }
  const auto row_of = [&](const Tensor& rows) { return rows.select(0, sequence).to_vector(); };
  const auto add = [&](Signal& signal, const char* name, Var var) {
    signal.name = name;
    signal.value.push_back(row_of(var.value()));
    signal.grad.push_back(row_of(var.grad()));
  };

  Trace found{.cell = layer.cell,
              .layer = layer.number,
              .backward = pass.direction == 1,
              .w_grad = to_grid(layer.weights[pass.direction].w.grad())};
  const int length = layout.lengths().to_vector<int>()[sequence];
  for (Index position = 0; position < length; ++position) {
    const Index t = found.backward ? length - 1 - position : position;
    const auto& [state, z, gates] = pass.steps[t];
    add(found.z, "z", z);
    add(found.h, "h", state.h);
    if (shape_of(layer.cell).memory == kernels::Memory::own) add(found.c, "c", state.c);
    found.gates.resize(std::ranges::count_if(gates, &Var::defined, &Gate::value));
    for (std::size_t g = 0; g < found.gates.size(); ++g) {
      add(found.gates[g], gates[g].name, gates[g].value);
    }
    found.previous_h.push_back(row_of(pass.previous_h[t].value()));
  }
  return found;
}

}  // namespace

Grid to_grid(const Tensor& matrix) {
  if (matrix.rank() != 2) throw Error("a grid needs two axes, not {}", matrix.shape().text());
  const std::vector<double> values = matrix.to_vector();
  const Index columns = matrix.size(1);
  Grid grid(matrix.size(0));
  for (Index row = 0; row < std::ssize(grid); ++row) {
    grid[row].assign(values.begin() + row * columns, values.begin() + (row + 1) * columns);
  }
  return grid;
}

// hypot neither overflows nor underflows, as the square of a vanished gradient would.
double norm(const std::vector<double>& row) {
  double total = 0;
  for (const double value : row) total = std::hypot(total, value);
  return total;
}

double norm(const Grid& grid) {
  double total = 0;
  for (const std::vector<double>& row : grid) total = std::hypot(total, norm(row));
  return total;
}

Grid Trace::w_term(Index k) const {
  if (k < 0 || k >= steps()) throw Error("there is no step {} in a trace of {}", k, steps());
  const auto dz = std::span(z.grad[k]).last(w_grad.front().size());
  Grid term;
  term.reserve(w_grad.size());
  for (const double from : previous_h[k]) {
    for (double& product : term.emplace_back(dz.begin(), dz.end())) product *= from;
  }
  return term;
}

std::vector<Trace> trace(const Tape& tape, Index sequence) {
  std::vector<Trace> passes;
  for (const Entry* entry = tape.last_entry(); entry != nullptr; entry = entry->previous) {
    if (const auto* pass = dynamic_cast<const Unrolled*>(entry)) {
      const Scope temporaries(tape.context());
      passes.push_back(trace_of(*pass, sequence));
    }
  }
  if (passes.empty()) {
    throw Error("no recurrent layer ran stepwise on this tape; make it with Mode::trace");
  }
  std::ranges::reverse(passes);
  return passes;
}

}  // namespace reel
