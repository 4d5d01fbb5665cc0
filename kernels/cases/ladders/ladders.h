#pragma once

#include <reel/kernels/cases.h>
#include <reel/kernels/cases/forwarding_backend.h>

#include <memory>
#include <string>
#include <type_traits>
#include <utility>

namespace reel::kernels::cases {

/// `cpu` has one thread, and the instruction set `simd`.
Ladder gemm_ladder(const Device& cpu, const std::string& simd);
Ladder lstm_ladder(const Device& cpu, const std::string& simd);

/// `base`, with a plain function in place of its `gemm` or its `recurrent_forward`.
template <class Args>
Device device_with(const Device& base, void (*kernel)(const Args&)) {
  struct Rung final : ForwardingBackend {
    Rung(const Device& device, void (*function)(const Args&))
        : ForwardingBackend(device), run(function) {}

    void gemm(const GemmArgs& args) override {
      if constexpr (std::is_same_v<Args, GemmArgs>) return run(args);
      ForwardingBackend::gemm(args);
    }
    void recurrent_forward(const RecurrentArgs& args) override {
      if constexpr (std::is_same_v<Args, RecurrentArgs>) return run(args);
      ForwardingBackend::recurrent_forward(args);
    }

    void (*run)(const Args&);
  };
  Device::Driver driver = base.driver();
  driver.open = [=] { return std::make_unique<Rung>(base, kernel); };
  return Device(std::move(driver));
}

}  // namespace reel::kernels::cases
