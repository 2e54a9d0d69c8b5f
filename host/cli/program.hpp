// The `gpumr` program.
#pragma once

#include <span>
#include <string>

#include "gpumr/host/backend/gpu_support.hpp"

namespace gpumr::cli {

// Gets the words after the program's name, and returns the exit status.
int run_program(std::span<const std::string> words, const GpuSupport* gpu);

}  // namespace gpumr::cli
