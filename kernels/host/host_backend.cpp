#include "host/host_backend.h"

#include <reel/kernels/arena.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "host/lines.h"
#include "shared/cast.h"
#include "shared/random_bits.h"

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

/// In the open interval (0, 1).
double unit_interval(std::uint32_t bits) { return (bits + 0.5) * 0x1p-32; }

/// Uniform on (-1, 1), or standard normal by the Box-Muller transform.
double standard_sample(Distribution distribution, std::uint32_t key, Index i) {
  const std::uint32_t bits = random_bits(key, i);
  if (distribution == Distribution::uniform) return 2 * unit_interval(bits) - 1;
  const double angle = 2 * std::numbers::pi * unit_interval(random_bits(bits, i));
  return std::sqrt(-2 * std::log(unit_interval(bits))) * std::cos(angle);
}

int row_or_none(const Packing& packing, Index seq, Index at) {
  const bool exists = seq != kNone && at >= 0 && at < packing.lengths[seq];
  return exists ? static_cast<int>(packing.row(seq, at)) : kNone;
}

int mapped_row(const RowMapArgs& args, Index i) {
  const Packing& packing = args.packing;
  if (args.map == RowMap::padded) return row_or_none(packing, i % packing.batch, i / packing.batch);
  if (args.map == RowMap::last) return row_or_none(packing, i, packing.lengths[i] - 1);
  const Index seq = packing.sequence[i];
  const Index at = packing.position[i];
  if (seq == kNone) return kNone;
  if (args.map == RowMap::unpadded) return static_cast<int>(at * packing.batch + seq);
  if (args.map == RowMap::reversed) return row_or_none(packing, seq, packing.lengths[seq] - 1 - at);
  return row_or_none(packing, seq, at + args.shift);
}

}  // namespace

std::shared_ptr<void> HostBackend::allocate(Index bytes) { return allocate_host(bytes); }

void HostBackend::upload(void* device, const void* host, Index bytes) {
  std::copy_n(static_cast<const char*>(host), bytes, static_cast<char*>(device));
}

void HostBackend::download(void* host, const void* device, Index bytes) {
  std::copy_n(static_cast<const char*>(device), bytes, static_cast<char*>(host));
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
      const double sample = standard_sample(args.distribution, key, i);
      as<T>(args.out)[i] = static_cast<T>(args.centre + args.spread * sample);
    }
  });
}

void HostBackend::row_map(const RowMapArgs& args) {
  Index count = args.packing.rows;
  if (args.map == RowMap::padded) count = args.packing.steps * args.packing.batch;
  if (args.map == RowMap::last) count = args.packing.batch;
  for (Index i = 0; i < count; ++i) args.out[i] = mapped_row(args, i);
}

}  // namespace reel::kernels
