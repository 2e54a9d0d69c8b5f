// builtin_gpu() for a build without CUDA.
#include "gpumr/host/backend/gpu_support.hpp"

namespace gpumr {

const GpuSupport* builtin_gpu() { return nullptr; }

}  // namespace gpumr
