#pragma once

#include <reel/kernels/types.h>

namespace reel::kernels {

/// A backend's view of the elements behind a Real pointer.
template <class T>
T* as(Real* data) {
  return reinterpret_cast<T*>(data);
}

template <class T>
const T* as(const Real* data) {
  return reinterpret_cast<const T*>(data);
}

}  // namespace reel::kernels
