#pragma once

#include <reel/kernels/cases/roofline.h>
#include <reel/kernels/device.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace reel::bench {

/// What the command line asks for, beyond Google Benchmark's own options.
struct Options {
  std::optional<CudaOptions> card;
  CpuOptions cpu;
  std::string model, encoder, texts;
};

/// A device to time, with the roofline that its rows are set against.
struct Subject {
  std::string label;
  Device device;
  std::shared_ptr<const kernels::cases::Roofline> roofline;
  bool is_card = false;
};

/// Each adds the rows that its name starts. `all` has the threads asked for.
void register_roofline(const Subject& subject);
void register_card_kernels(const Subject& card, const CudaOptions& options);
void register_cpu_kernels(const Subject& all, const Subject& one_thread, const CpuOptions& options);
void register_ladders(const Subject& one_thread, const std::string& simd);
void register_layers(const Subject& subject);
void register_prediction(const Options& options, const Device& one_thread, const Device& all);
void register_encoding(const Options& options, const Device& device);
void register_values();

std::vector<std::string> read_lines(const std::string& path);

}  // namespace reel::bench
