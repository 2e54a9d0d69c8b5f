// The one place where the CPU backend is compiled for AddCounts.
#include "gpumr/host/count/counts.hpp"
#include "gpumr/host/cpu/cpu_backend.hpp"

namespace gpumr {

Program add_counts_program(CountsByKey job, const GpuSupport* gpu) {
  // The host parses these records itself, so a GPU saves it only the shuffle.
  constexpr double kBytesPerSecond = 400e6;
  const AddCounts lowered({job});
  Program program{.core_bytes_per_second = kBytesPerSecond};
  program.make_cpu = [=](const BackendSetup& setup) { return cpu::make_backend(lowered, setup); };
  if (gpu != nullptr) {
    program.make_gpu = [=](const BackendSetup& setup) { return gpu->make_backend(lowered, setup); };
  }
  return program;
}

}  // namespace gpumr
