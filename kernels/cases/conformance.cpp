#include <reel/kernels/cases/conformance.h>
#include <reel/kernels/error.h>

#include <algorithm>
#include <cstring>
#include <map>

namespace reel::kernels::cases {
namespace {

constexpr Index kMostQuickFlops = 10'000'000;

Table largest_of_each_variant(const Table& rows) {
  std::map<std::string, std::size_t> places;
  Table chosen;
  for (const Case& row : rows) {
    if (row.flops > kMostQuickFlops) continue;
    const auto [place, is_new] =
        places.emplace(row.name.substr(0, row.name.rfind('/')), chosen.size());
    if (is_new) chosen.push_back(row);
    if (row.moved > chosen[place->second].moved) chosen[place->second] = row;
  }
  return chosen;
}

bool suits_rounding(const Case& row) {
  return row.kernel() == "gemm" || (row.kernel() == "recurrent" && !row.name.contains("relu"));
}

Table rows_for(const Device& device, Coverage coverage, const std::string& kernel) {
  Table rows = table();
  std::erase_if(rows, [&](const Case& row) {
    return (row.benchmark && coverage != Coverage::all) ||
           (device.driver().product_error > 0 && !suits_rounding(row)) ||
           (!kernel.empty() && row.kernel() != kernel);
  });
  if (rows.empty()) throw Error("there are no cases of a kernel {:?} to check", kernel);
  return coverage == Coverage::quick ? largest_of_each_variant(rows) : rows;
}

bool same_bytes(const Output& a, const Output& b) {
  return a.values.empty() ||
         std::memcmp(a.values.data(), b.values.data(), a.values.size() * sizeof(double)) == 0;
}

std::string failure_of(const Case& row, Workspace& work) {
  Backend& backend = work.backend();
  const Step step = row.setup(work);
  const std::vector<Values> start = work.read_all();
  const auto run_afresh = [&] {
    work.write_all(start);
    backend.replay(0, [&] { step(backend); });
    return work.outputs();
  };

  const std::vector<Output> wanted = expected(row);
  if (std::string wrong = mismatch(row, run_afresh(), wanted); !wrong.empty()) return wrong;
  const std::vector<Output> replayed = run_afresh();
  if (std::string wrong = mismatch(row, replayed, wanted); !wrong.empty()) {
    return wrong + ", when replayed";
  }
  const bool repeats = std::ranges::equal(replayed, run_afresh(), same_bytes);
  return repeats ? "" : row.name + ": the same input gave different bytes";
}

}  // namespace

std::string Conformance::first_failure() const {
  for (const KernelResult& result : kernels) {
    if (!result.failures.empty()) return result.failures.front();
  }
  return {};
}

Conformance check_device(const Device& device, Coverage coverage, const std::string& kernel) {
  Conformance report{device.name()};
  const std::shared_ptr<Backend> backend = device.driver().open();  // slow on a GPU, so shared
  for (const Case& row : rows_for(device, coverage, kernel)) {
    auto result = std::ranges::find(report.kernels, row.kernel(), &KernelResult::kernel);
    if (result == report.kernels.end()) result = report.kernels.insert(result, {row.kernel()});
    ++result->cases;
    Workspace work(device, backend);
    try {
      if (std::string failure = failure_of(row, work); !failure.empty()) {
        result->failures.push_back(std::move(failure));
      }
    } catch (const Error& error) {
      result->failures.push_back(fmt::format("{}: {}", row.name, error.what()));
    }
    backend->forget_replays();
  }
  return report;
}

}  // namespace reel::kernels::cases
