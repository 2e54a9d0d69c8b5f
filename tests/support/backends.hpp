// For tests that run on each backend in turn.
#pragma once

#include <gtest/gtest.h>

#include "gpumr/host/base/options.hpp"
#include "gpumr/tests/support/gpu.hpp"

namespace gpumr::testing {

class OnEachBackend : public ::testing::TestWithParam<BackendChoice> {
 protected:
  void SetUp() override {
    if (on_gpu()) {
      GPUMR_SKIP_WITHOUT_GPU();
    }
  }
  static bool on_gpu() { return GetParam() == BackendChoice::gpu; }
};

}  // namespace gpumr::testing

#define GPUMR_ON_EACH_BACKEND(Suite)                                                    \
  INSTANTIATE_TEST_SUITE_P(                                                             \
      , Suite, ::testing::Values(gpumr::BackendChoice::cpu, gpumr::BackendChoice::gpu), \
      [](const auto& test) { return test.param == gpumr::BackendChoice::cpu ? "cpu" : "gpu"; })
