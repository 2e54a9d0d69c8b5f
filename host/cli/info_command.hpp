// `gpumr info`.
#pragma once

#include "gpumr/host/backend/gpu_support.hpp"
#include "gpumr/host/cli/command.hpp"

namespace gpumr::cli {

Command info_command(const GpuSupport* gpu);

}  // namespace gpumr::cli
