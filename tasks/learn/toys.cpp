#include "learn/toys.h"

#include <fmt/format.h>

#include <numeric>

namespace reel {

Sequence one_hot(Tape& tape, const Symbols& sequences, int kinds) {
  std::vector<int> places(kinds);
  std::ranges::iota(places, 0);
  const Ragged ids = Ragged::from(tape.context(), sequences);
  const Tensor rows = equal(ids.data.unsqueeze(-1), Tensor::from(tape.context(), {kinds}, places));
  return {tape.constant(rows), ids.layout};
}

Series fit(Context& context, Optimizer& optimizer, int steps,
           const std::function<Var(Tape&)>& loss_of) {
  Series losses;
  for (int step = 0; step < steps; ++step) {
    Tape tape(context);
    const Var loss = loss_of(tape);
    tape.backward(loss);
    optimizer.step();
    losses.points.push_back({static_cast<double>(step), loss.value().item()});
  }
  return losses;
}

HeatMap over_time(HeatMap map, const Grid& grid, std::vector<int> units) {
  if (units.empty()) {
    units.resize(grid.front().size());
    std::ranges::iota(units, 0);
  }
  const bool has_names = !map.rows.empty();
  for (const int unit : units) {
    if (!has_names) map.rows.push_back(std::to_string(unit));
    std::vector<double>& row = map.values.emplace_back();
    for (const std::vector<double>& step : grid) row.push_back(step[unit]);
  }
  if (map.y_label.empty()) map.y_label = "unit";
  return map;
}

void extend(std::vector<Datum>& row, const std::vector<double>& values, std::string_view format) {
  for (const double value : values) row.emplace_back(value + 0.0, format);  // -0 becomes 0
}

Speller::Speller(Context& context, Index hidden)
    : rnn(context, {.input = std::ssize(kLetters), .hidden = hidden}),
      v(Tensor::uniform(context, {hidden, std::ssize(kLetters)})) {}

std::vector<int> Speller::ids_of(std::string_view letters) {
  std::vector<int> ids;
  for (const char letter : letters) ids.push_back(static_cast<int>(kLetters.find(letter)));
  return ids;
}

Var Speller::scores(Tape& tape, std::string_view letters) const {
  const Sequence s = rnn(one_hot(tape, {ids_of(letters)}, kLetters.size()));
  return matmul(s.data, tape.use(v));
}

Var Speller::losses(Tape& tape) const {
  const Tensor next = Tensor::from(tape.context(), {4}, ids_of("ello"));
  return cross_entropy(scores(tape, "hell"), next, {.reduction = Reduction::none});
}

Parameters Speller::parameters() const {
  const Parameters own = rnn.parameters();
  return {{"U", own[0].parameter}, {"W", own[1].parameter}, {"b", own[2].parameter}, {"V", v}};
}

Verbatim Speller::weights(int decimals) const {
  std::vector<std::string> lines(kLetters.size());
  for (const auto& [name, parameter] : parameters()) {
    const Grid rows = to_grid(as_rows(parameter.value()));
    for (std::size_t i = 0; i < lines.size(); ++i) {
      lines[i] += i == 0 ? name + " =" : "   ";
      for (std::size_t j = 0; j < rows.front().size(); ++j) {
        lines[i] += i < rows.size()
                        ? fmt::format("{:{}.{}f}", rows[i][j] + 0.0, decimals + 4, decimals)
                        : std::string(decimals + 4, ' ');
      }
      lines[i] += "  ";
    }
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  return {fmt::format("{}", fmt::join(lines, "\n"))};
}

}  // namespace reel
