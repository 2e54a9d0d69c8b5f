// The fixture of tests that run on whichever backend map_blocks() uses.
#pragma once

#include <gtest/gtest.h>

#include <string>

namespace gpumr::testing {

// Why that backend cannot run, or nothing.
std::string backend_problem();

class OnBackend : public ::testing::Test {
  void SetUp() override {
    if (const std::string problem = backend_problem(); !problem.empty()) GTEST_SKIP() << problem;
  }
};

}  // namespace gpumr::testing
