#include "gpumr/host/engine/gpu_policy.hpp"

#include <algorithm>

namespace gpumr {

bool gpu_pays(std::uint64_t bytes, double core_bytes_per_second, unsigned threads) {
  // A model: the card is held back by PCIe 5, by the threads that read for it, or by its own work.
  constexpr double kBusBytesPerSecond = 45e9;
  constexpr double kReadBytesPerSecond = 6e9;
  constexpr double kCoresPerGpu = 100;
  const double gpu_bytes_per_second = std::min(
      {kBusBytesPerSecond, kReadBytesPerSecond * threads, kCoresPerGpu * core_bytes_per_second});
  const auto size = static_cast<double>(bytes);
  return kGpuStartSeconds + size / gpu_bytes_per_second < size / (core_bytes_per_second * threads);
}

bool gpu_pays(const CpuProgress& progress) {
  // A slow pipe, disk or decoder would leave the GPU as idle as it leaves the cores.
  if (progress.busy_seconds < progress.seconds / 2) return false;
  // Without a size, the best guess is that as much is still to come.
  const double done = progress.share_done > 0 ? progress.share_done : 0.5;
  return progress.busy_seconds > kGpuStartSeconds / 4 &&
         progress.busy_seconds * (1 - done) / done > 2 * kGpuStartSeconds;
}

}  // namespace gpumr
