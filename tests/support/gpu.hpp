// For tests that need a GPU, real or emulated.
#pragma once

#include <gtest/gtest.h>

#include <string>

#include "gpumr/host/backend/gpu_support.hpp"

namespace gpumr::testing {

// Why the first GPU cannot be used, or nothing.
inline std::string gpu_problem() {
  if (builtin_gpu() == nullptr) return "this build has no GPU backend";
  const GpuInventory inventory = builtin_gpu()->inventory();
  return inventory.devices.empty() ? inventory.problem : inventory.devices.front().problem;
}

}  // namespace gpumr::testing

#define GPUMR_SKIP_WITHOUT_GPU()                                                   \
  if (const std::string problem = gpumr::testing::gpu_problem(); !problem.empty()) \
  GTEST_SKIP() << problem
