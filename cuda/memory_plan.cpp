#include "gpumr/cuda/memory_plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gpumr/kernels/limits.hpp"
#include "gpumr/kernels/map_arguments.cuh"

namespace gpumr::gpu {
namespace {

constexpr std::size_t kLeastDeviceBytes = 256 * kKiB;
// With less, blocks are so small that `auto` does better on the CPU.
constexpr std::size_t kLeastUsefulDeviceBytes = 64 * kMiB;
// With its padding, one huge page. On an H100, copies of 512 KiB reached under half the rate.
constexpr std::size_t kMostPinnedBytes = 2 * kMiB - kPaddingBytes;
constexpr std::size_t kLeastPinnedBytes = 64 * kKiB;
// On an H100, word count lost a tenth of its speed with blocks of 64 MiB, and a quarter with 16.
constexpr std::size_t kMostDeviceBlockBytes = 128 * kMiB;
constexpr std::size_t kLeastBlockBytes = kKiB;
constexpr std::size_t kMostRangeBytes = kMiB;

std::size_t tuned_or(std::size_t tuned, std::size_t planned) {
  return tuned != 0 ? std::min(tuned, kGiB) : planned;
}

}  // namespace

MemoryPlan::MemoryPlan(const Needs& needs, Context& context) {
  const Tuning& tuning = context.tuning();
  const bool demanded =
      context.options().backend == BackendChoice::gpu || tuning.gpu_after_bytes != 0;
  if (needs.device_bytes < (demanded ? kLeastDeviceBytes : kLeastUsefulDeviceBytes)) {
    throw Error(fmt::format(
        "GPU {} has only {} of memory left for the job; raise --gpu-memory, or use --backend cpu",
        context.options().device, readable_size(needs.device_bytes)));
  }
  const std::size_t host_bytes = context.memory().limit();

  // A quarter of the device takes input, a sixteenth the threads' cursors and half the records.
  // The rest is for the pool, which may hand out more than it is asked for.
  const std::size_t fitting_block_bytes =
      std::clamp(needs.device_bytes / 4 / (kDeviceBlocks + needs.scratch_per_byte),
                 kLeastBlockBytes, kMostDeviceBlockBytes);
  const std::size_t input_bytes = fitting_block_bytes * (kDeviceBlocks + needs.scratch_per_byte);
  map_blocks = static_cast<unsigned>(std::clamp<std::size_t>(
      needs.device_bytes / 16 / (kMapThreads * sizeof(Cursor)), 1, needs.resident_blocks));
  record_bytes = (needs.device_bytes - std::min(input_bytes, needs.device_bytes / 4)) / 3 * 2;

  // Each thread may have a lane for mapping and, during a spill, another for loading.
  const std::size_t share = host_bytes / MemoryBudget::kBufferShare / (4 * context.threads());
  std::size_t buffer_bytes = std::min({kMostPinnedBytes, share, fitting_block_bytes});
  if (needs.expected_bytes != 0) {
    buffer_bytes = std::min(buffer_bytes, needs.expected_bytes + kLeastPinnedBytes);
  }
  block_bytes = tuned_or(tuning.block_bytes,
                         std::min(buffer_bytes, tuned_or(tuning.device_block_bytes, kGiB)));
  pinned_bytes = std::max(buffer_bytes, block_bytes);
  batch_bytes = buffer_bytes / 2;

  device_block_bytes = tuned_or(tuning.device_block_bytes, fitting_block_bytes);
  first_device_block_bytes =
      std::min(std::max(needs.expected_bytes, buffer_bytes), device_block_bytes);
  range_bytes = tuned_or(tuning.range_bytes, std::min(kMostRangeBytes, host_bytes / 512));
}

}  // namespace gpumr::gpu
