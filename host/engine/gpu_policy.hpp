// When `--backend auto` expects the GPU to finish first.
#pragma once

#include <cstdint>

namespace gpumr {

// Creating a context and leaving it again, which is all that a GPU can lose.
inline constexpr double kGpuStartSeconds = 0.35;

// Before the job: for this much input, given what one core maps in a second.
bool gpu_pays(std::uint64_t bytes, double core_bytes_per_second, unsigned threads);

// A job that began on the CPU, some way in.
struct CpuProgress {
  double seconds = 0;
  double busy_seconds = 0;  // that the average thread spent mapping, and not reading or waiting
  double share_done = 0;    // 0 if the size is unknown
};
bool gpu_pays(const CpuProgress& progress);

}  // namespace gpumr
