#include "gpumr/host/cli/info_command.hpp"

#include <fmt/core.h>

#include "gpumr/host/cli/process.hpp"
#include "gpumr/host/cpu/simd.hpp"

namespace gpumr::cli {
namespace {

std::string describe(const GpuSupport* gpu) {
  if (gpu == nullptr) return "GPU: unusable: this program was built without CUDA\n";
  const GpuInventory found = gpu->inventory();
  std::string text = fmt::format("CUDA: toolkit {}, code for {}, driver {}\n", found.toolkit,
                                 found.architectures, found.driver.empty() ? "none" : found.driver);
  if (found.devices.empty()) text += fmt::format("GPU: unusable: {}\n", found.problem);
  for (std::size_t at = 0; at < found.devices.size(); ++at) {
    const GpuDevice& device = found.devices[at];
    text += fmt::format("GPU {}: {}, sm_{}, {}, {}\n", at, device.name, device.architecture,
                        readable_size(device.memory_bytes),
                        device.problem.empty() ? "usable" : "unusable: " + device.problem);
  }
  return text;
}

}  // namespace

Command info_command(const GpuSupport* gpu) {
  return {.name = "gpumr info",
          .summary = "Show the CPUs, memory and GPUs that jobs can use",
          .run = [gpu](const Command& command, std::span<const std::string> words) {
            if (!parse(command, words).empty()) throw UsageError("info takes no arguments");
            Context defaults({});
            print(fmt::format("gpumr {}\nCPU: {} threads, {} vectors\nMemory: {} by default\n{}",
                              GPUMR_VERSION, defaults.threads(), simd_name(simd_level()),
                              readable_size(defaults.memory().limit()), describe(gpu)));
            return Report();
          }};
}

}  // namespace gpumr::cli
