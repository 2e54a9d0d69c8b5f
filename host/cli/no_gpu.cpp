#include "gpumr/host/backend/gpu_support.hpp"

const gpumr::GpuSupport* gpumr::builtin_gpu() { return nullptr; }
