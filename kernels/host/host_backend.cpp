#include "host/host_backend.h"

#include <reel/kernels/arena.h>

#include <algorithm>
#include <chrono>

#include "host/lines.h"
#include "shared/cast.h"
#include "shared/random_bits.h"
#include "shared/row_maps.h"

namespace reel::kernels {
namespace {

template <class To, class From>
void copy_elements(const Elements& elements) {
  const auto constant = static_cast<From>(elements.a.constant);
  const Index length = line_length(elements);
  for (Index line = 0; line < line_count(elements); ++line) {
    const auto out = output_line<To>(elements, line);
    const auto in = input_line(elements, elements.a, &constant, line);
    if (out.stride == 1 && in.stride == 1) {
      std::copy_n(in.data, length, out.data);
    } else if (out.stride == 1 && in.stride == 0) {
      std::fill_n(out.data, length, static_cast<To>(in[0]));
    } else {
      for (Index i = 0; i < length; ++i) out[i] = static_cast<To>(in[i]);
    }
  }
}

}  // namespace

std::shared_ptr<void> HostBackend::allocate(Index bytes) { return allocate_host(bytes); }

void HostBackend::upload(void* device, const void* host, Index bytes) {
  prepare_to_fill(device, bytes);
  std::copy_n(static_cast<const char*>(host), bytes, static_cast<char*>(device));
}

void HostBackend::download(void* host, const void* device, Index bytes) {
  std::copy_n(static_cast<const char*>(device), bytes, static_cast<char*>(host));
}

double HostBackend::seconds_of(FunctionRef<> work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void HostBackend::copy(const CopyArgs& args) {
  with_type(args.to, [&]<class To>(To) {
    with_type(args.from, [&]<class From>(From) { copy_elements<To, From>(args.elements); });
  });
}

void HostBackend::random(const RandomArgs& args) {
  const std::uint32_t key = array_key(args.key);
  with_type(real_, [&]<class T>(T) {
    for (Index i = 0; i < args.count; ++i) {
      as<T>(args.out)[i] = static_cast<T>(random_sample(args, key, i));
    }
  });
}

void HostBackend::row_map(const RowMapArgs& args) {
  const Index count = row_map_size(args);
  for (Index i = 0; i < count; ++i) args.out[i] = mapped_row(args, i);
}

}  // namespace reel::kernels
