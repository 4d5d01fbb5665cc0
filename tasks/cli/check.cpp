#include <reel/kernels/cases/conformance.h>
#include <reel/kernels/error.h>
#include <reel/tasks/json.h>

#include "cli/commands.h"
#include "cli/output.h"

namespace reel::cli {
namespace {

using kernels::cases::Conformance;
using kernels::cases::Coverage;

std::string summary_of(const Conformance& report) {
  std::string text =
      fmt::format("{}\n\n{:<15}{:>6}{:>8}\n", report.device, "kernel", "cases", "failed");
  Index total = 0;
  Index failed = 0;
  for (const auto& [kernel, cases, failures] : report.kernels) {
    text += fmt::format("{:<15}{:>6}{:>8}", kernel, cases, failures.size());
    text += failures.empty() ? "\n" : "  " + failures.front() + '\n';
    total += cases;
    failed += std::ssize(failures);
  }
  if (failed > 0) return text + fmt::format("\n{} of {} cases failed.\n", failed, total);
  return text + fmt::format("\nAll {} cases agree with the reference.\n", total);
}

}  // namespace

int run(const CheckCommand& command) {
  Coverage coverage = Coverage::all;
  if (command.scope != "all")
    coverage = command.scope == "small" ? Coverage::small : Coverage::quick;
  const Conformance report = check_device(choose_device(command.device), coverage, command.kernel);
  print(command.json ? to_json(report) + '\n' : summary_of(report));
  const std::string failure = report.first_failure();
  if (!failure.empty()) throw DeviceError("{} failed at {}", report.device, failure);
  return 0;
}

}  // namespace reel::cli
