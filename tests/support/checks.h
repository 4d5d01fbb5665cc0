#pragma once

#include <gtest/gtest.h>
#include <reel/tensor/tensor.h>

#include <cmath>
#include <string_view>
#include <vector>

namespace reel {

using Values = std::vector<double>;

/// Whether each value is within tolerance * (1 + |wanted|). A NaN or an infinity matches nothing.
inline testing::AssertionResult near(const Values& got, const Values& wanted,
                                     double tolerance = 1e-6) {
  if (got.size() != wanted.size()) {
    return testing::AssertionFailure() << got.size() << " values, not " << wanted.size();
  }
  for (std::size_t i = 0; i < got.size(); ++i) {
    const bool within = std::abs(got[i] - wanted[i]) / (1 + std::abs(wanted[i])) <= tolerance;
    if (!within) {
      return testing::AssertionFailure()
             << fmt::format("element {} is {}, not {}", i, got[i], wanted[i]);
    }
  }
  return testing::AssertionSuccess();
}

inline testing::AssertionResult holds(const Tensor& tensor, const Shape& shape,
                                      const Values& wanted, double tolerance = 1e-6) {
  if (tensor.shape() != shape) {
    return testing::AssertionFailure() << "the shape is " << tensor.shape().text();
  }
  return near(tensor.to_vector(), wanted, tolerance);
}

/// Whether `action` throws an Error of one line that contains `text`.
inline testing::AssertionResult refuses(FunctionRef<> action, std::string_view text) {
  try {
    action();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    const bool right = message.contains(text) && !message.contains('\n');
    return testing::AssertionResult(right) << "the message is: " << message;
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

#define EXPECT_REFUSED(statement, text) EXPECT_TRUE(::reel::refuses([&] { statement; }, text))

inline Tensor tensor_of(Context& context, const Shape& shape, const Values& values) {
  return Tensor::from(context, shape, values);
}

inline Tensor ints_of(Context& context, const std::vector<int>& values) {
  return Tensor::from(context, {std::ssize(values)}, values);
}

}  // namespace reel
