#pragma once

// Kernels that pick, mask and combine whole rows.

#include <algorithm>

#include "host/indices.h"
#include "reference/reference_backend.h"
#include "shared/random_bits.h"

namespace reel::kernels::reference {

template <class T>
void ReferenceBackend<T>::gather(const GatherArgs& args) {
  const Bags& bags = args.bags;
  check_ids(bags);
  for (Index bag = 0; bag < bags.count; ++bag) {
    for (Index j = 0; j < bags.width; ++j) {
      T sum = 0;
      for (Index i = bags.begin(bag); i < bags.end(bag); ++i) {
        if (bags.ids[i] != kNone) sum += as<T>(args.table)[bags.ids[i] * bags.width + j];
      }
      as<T>(args.out)[bag * bags.width + j] = sum * bags.weight<T>(bag);
    }
  }
}

template <class T>
void ReferenceBackend<T>::scatter(const ScatterArgs& args) {
  const Bags& bags = args.bags;
  check_ids(bags);
  for (Index bag = 0; bag < bags.count; ++bag) {
    const T weight = bags.weight<T>(bag);
    for (Index i = bags.begin(bag); i < bags.end(bag); ++i) {
      const Index id = bags.ids[i];
      if (id == kNone) continue;
      if (args.touched != nullptr) args.touched[id] = 1;
      for (Index j = 0; j < bags.width; ++j) {
        as<T>(args.table)[id * bags.width + j] += weight * as<T>(args.rows)[bag * bags.width + j];
      }
    }
  }
}

template <class T>
void ReferenceBackend<T>::dropout(const DropoutArgs& args) {
  const T scale = constant<T>(1 / (1 - args.rate));
  for (Index row = 0; row < args.rows; ++row) {
    const std::uint32_t key = row_key(args, row);
    for (Index unit = 0; unit < args.width; ++unit) {
      const Index at = row * args.width + unit;
      as<T>(args.out)[at] = as<T>(args.x)[at] * (is_dropped(args.rate, key, unit) ? 0 : scale);
    }
  }
}

template <class T>
void ReferenceBackend<T>::pool_forward(const PoolArgs& args) {
  const Packing& packing = args.packing;
  for (Index seq = 0; seq < packing.batch; ++seq) {
    const int length = packing.lengths[seq];
    for (Index j = 0; j < args.width; ++j) {
      const Index at = seq * args.width + j;
      T result = 0;
      if (args.op == PoolOp::max) args.winners[at] = 0;
      for (int t = 0; t < length; ++t) {
        const T x = as<T>(args.in)[packing.row(seq, t) * args.width + j];
        if (args.op != PoolOp::max) {
          result += args.op == PoolOp::mean ? x / static_cast<T>(length) : x;
        } else if (t == 0 || (!std::isnan(result) && !(x <= result))) {  // a NaN wins
          result = x;
          args.winners[at] = t;
        }
      }
      as<T>(args.out)[at] = result;
    }
  }
}

template <class T>
void ReferenceBackend<T>::pool_backward(const PoolArgs& args) {
  const Packing& packing = args.packing;
  for (Index row = 0; row < packing.used_rows(); ++row) {
    const Index seq = packing.sequence[row];
    for (Index j = 0; j < args.width; ++j) {
      const Index at = seq * args.width + j;
      T grad = as<T>(args.in)[at];
      if (args.op == PoolOp::mean) grad /= static_cast<T>(packing.lengths[seq]);
      if (args.op == PoolOp::max && args.winners[at] != packing.position[row]) grad = 0;
      as<T>(args.out)[row * args.width + j] += grad;
    }
  }
}

}  // namespace reel::kernels::reference
