#pragma once

// Differentiable functions. Each is defined beside its gradient, in the file named above it.

#include <reel/autograd/tape.h>
#include <reel/tensor/lookup.h>
#include <reel/tensor/math.h>

#include <initializer_list>
#include <span>

namespace reel {

// ---- arithmetic.cpp. Shapes broadcast. ----

Var operator+(Var a, Var b);
Var operator-(Var a, Var b);
Var operator*(Var a, Var b);
Var operator/(Var a, Var b);
Var operator-(Var x);
/// At a tie, the gradient goes to `a`.
Var maximum(Var a, Var b);
Var minimum(Var a, Var b);

Var operator+(Var a, double b);
Var operator+(double a, Var b);
Var operator-(Var a, double b);
Var operator-(double a, Var b);
Var operator*(Var a, double b);
Var operator*(double a, Var b);
Var operator/(Var a, double b);
Var operator/(double a, Var b);

/// [..., m, k] times [k, n], or times [..., k, n] with the same leading axes.
Var matmul(Var a, Var b);
/// matmul(x, weight) + bias, in one kernel.
Var affine(Var x, Var weight, Var bias);

// ---- activations.cpp ----

Var exp(Var x);
Var log(Var x);
Var sqrt(Var x);
Var abs(Var x);
Var sigmoid(Var x);
Var tanh(Var x);
Var relu(Var x);
/// A smooth relu.
Var gelu(Var x);
/// log(1 + exp(x)), without overflow.
Var softplus(Var x);
/// Over the last axis.
Var softmax(Var x);
Var log_softmax(Var x);

// ---- reductions.cpp. Of all elements, or along one axis, which is dropped. ----

Var sum(Var x);
Var sum(Var x, int axis);
Var mean(Var x);
Var mean(Var x, int axis);
/// Equal maxima share the gradient.
Var max(Var x);
Var max(Var x, int axis);

// ---- indexing.cpp ----

Var reshape(Var x, const Shape& shape);
Var transpose(Var x, int first = -2, int second = -1);
Var unsqueeze(Var x, int axis);
Var broadcast_to(Var x, const Shape& shape);
Var slice(Var x, int axis, Index begin, Index end);
Var select(Var x, int axis, Index index);
Var concat(std::span<const Var> parts, int axis);
Var concat(std::initializer_list<Var> parts, int axis);
/// Joins parts of one shape along a new axis.
Var stack(std::span<const Var> parts, int axis = 0);
/// Rows of `table`, or bags of them.
Var gather(Var table, const Lookup& lookup);
Var gather(Var table, const Tensor& ids);
/// The same value, through which no gradient passes.
Var stop_gradient(Var x);

}  // namespace reel
