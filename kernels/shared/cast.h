#pragma once

#include <reel/kernels/types.h>

namespace reel::kernels {

/// A backend's view of the elements behind a Real pointer.
template <class T>
constexpr T* as(Real* data) {
  return reinterpret_cast<T*>(data);
}

template <class T>
constexpr const T* as(const Real* data) {
  return reinterpret_cast<const T*>(data);
}

/// The other way, to hand a backend's own memory to another of its kernels.
template <class T>
constexpr Real* as_real(T* data) {
  return reinterpret_cast<Real*>(data);
}

}  // namespace reel::kernels
