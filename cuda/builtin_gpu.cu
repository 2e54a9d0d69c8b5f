// The GPU backend compiled for the built-in commands, and what `gpumr info` says of the devices.
#include <algorithm>
#include <array>
#include <string>

#include "gpumr/cuda/gpu_backend.cuh"
#include "gpumr/cuda/text/key_finder.hpp"
#include "gpumr/host/backend/gpu_support.hpp"

namespace gpumr::gpu {
namespace {

#ifdef GPUMR_EMULATED_GPU
constexpr std::array kArchitectures{900};
#else
constexpr std::array kArchitectures{__CUDA_ARCH_LIST__};
#endif

std::string version_name(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

// Makes no context, which would take time and memory on every card.
GpuDevice describe_device(int index) {
  cudaDeviceProp properties{};
  if (const cudaError_t status = cudaGetDeviceProperties(&properties, index);
      status != cudaSuccess) {
    return {.problem = explain(status)};
  }
  GpuDevice device{properties.name, 10 * properties.major + properties.minor,
                   properties.totalGlobalMem};
  if (10 * device.architecture < std::ranges::min(kArchitectures)) {
    device.problem = "this program holds no code for it; build gpumr on this machine";
  }
  return device;
}

class BuiltinGpu final : public GpuSupport {
 public:
  GpuInventory inventory() const override {
    GpuInventory found{.toolkit = version_name(CUDART_VERSION)};
    for (const int architecture : kArchitectures) {
      found.architectures += found.architectures.empty() ? "sm_" : " sm_";
      found.architectures += std::to_string(architecture / 10);
    }
    int count = 0;
    found.problem = count_devices(count);
    int driver = 0;
    if (cudaDriverGetVersion(&driver) == cudaSuccess && driver != 0) {
      found.driver = version_name(driver);
    }
    for (int index = 0; index < count; ++index) found.devices.push_back(describe_device(index));
    return found;
  }

  std::unique_ptr<Backend> make_backend(const CountWords& job, const KeyRules* rules,
                                        const BackendSetup& setup) const override {
    if (rules == nullptr) return gpu::make_backend(job, setup);
    return gpu::make_backend(job, setup,
                             [rules](Stream& stream) { return make_key_finder(stream, *rules); });
  }

  std::unique_ptr<Backend> make_backend(const AddCounts& job,
                                        const BackendSetup& setup) const override {
    return gpu::make_backend(job, setup);
  }
};

}  // namespace
}  // namespace gpumr::gpu

const gpumr::GpuSupport* gpumr::builtin_gpu() {
  static const gpu::BuiltinGpu support;
  return &support;
}
