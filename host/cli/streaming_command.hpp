// `gpumr streaming`, which takes the flags of hadoop-streaming.jar.
#pragma once

#include "gpumr/host/backend/gpu_support.hpp"
#include "gpumr/host/cli/command.hpp"

namespace gpumr::streaming {

cli::Command streaming_command(const GpuSupport* gpu);

}  // namespace gpumr::streaming
