#pragma once

#include <reel/tasks/train/ranks.h>
#include <reel/tensor/tensor.h>

namespace reel {

/// Gives every rank the elements, and so the size, of rank 0's vector or string.
template <class List>
void broadcast(Ranks& ranks, List& list) {
  std::uint64_t size = list.size();
  ranks.broadcast(std::as_writable_bytes(std::span(&size, 1)), 0);
  list.resize(size);
  ranks.broadcast(std::as_writable_bytes(std::span(list)), 0);
}

/// For a contiguous tensor.
inline void broadcast(Ranks& ranks, const Tensor& tensor, int from = 0) {
  std::vector<std::byte> bytes(tensor.count() * size_of(tensor.type()));
  kernels::Backend& backend = tensor.context().backend();
  backend.download(bytes.data(), tensor.data(), std::ssize(bytes));
  ranks.broadcast(bytes, from);
  backend.upload(tensor.data(), bytes.data(), std::ssize(bytes));
}

}  // namespace reel
