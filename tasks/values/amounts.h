#pragma once

#include "values/rules.h"

namespace reel::values {

/// Also counts people and things: "my wife and I" is 2.
std::optional<double> read_number(Words words);

struct Money {
  double amount;
  std::string_view currency;  ///< ISO 4217's code in lower case; empty if none is named
};

std::optional<Money> read_money(Words words);

}  // namespace reel::values
