#pragma once

// The recurrent cells. All that the time loops, the layers, the tests and the command line know of
// a cell is here; its arithmetic is in shared/cells.h.

#include <reel/kernels/types.h>

#include <array>
#include <optional>
#include <stdexcept>
#include <string_view>

namespace reel::kernels {

enum class Cell { rnn_tanh, rnn_relu, lstm, gru };

inline constexpr std::array kCells = {Cell::rnn_tanh, Cell::rnn_relu, Cell::lstm, Cell::gru};

/// What a cell hands to its next step beside h, without passing through W. It is called c.
enum class Memory {
  none,
  own,     ///< a state of its own
  output,  ///< h itself
};

/// A step starts from z = x_t U + h_{t-1} W + b, in blocks of `hidden` columns.
struct CellShape {
  const char* name;
  Index blocks;  ///< of U, and of W
  Memory memory;
  /// The blocks of h W land this many places later in z than those of x U. So z and b have this
  /// many more, and z's first and last blocks hold one product alone.
  Index shift = 0;
};

constexpr CellShape shape_of(Cell cell) {
  switch (cell) {
    case Cell::rnn_tanh: return {"rnn", 1, Memory::none};
    case Cell::rnn_relu: return {"relu", 1, Memory::none};
    case Cell::lstm: return {"lstm", 4, Memory::own};
    case Cell::gru: return {"gru", 3, Memory::output, 1};
  }
  return {};
}

constexpr Index z_blocks(Cell cell) { return shape_of(cell).blocks + shape_of(cell).shift; }
constexpr bool has_memory(Cell cell) { return shape_of(cell).memory != Memory::none; }

constexpr std::optional<Cell> cell_named(std::string_view name) {
  for (const Cell cell : kCells) {
    if (name == shape_of(cell).name) return cell;
  }
  return std::nullopt;
}

}  // namespace reel::kernels
