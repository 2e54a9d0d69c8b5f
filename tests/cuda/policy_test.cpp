// When `auto` turns to the GPU.
#include <gtest/gtest.h>

#include "gpumr/host/engine/gpu_policy.hpp"

namespace gpumr {
namespace {

TEST(GpuPolicy, NeedsMoreInputTheMoreCoresThereAre) {
  constexpr double kCoreBytesPerSecond = 450e6;
  EXPECT_FALSE(gpu_pays(600'000, kCoreBytesPerSecond, 1));
  EXPECT_TRUE(gpu_pays(1'000'000'000, kCoreBytesPerSecond, 2));
  EXPECT_FALSE(gpu_pays(1'000'000'000, kCoreBytesPerSecond, 16));
  EXPECT_TRUE(gpu_pays(16'000'000'000, kCoreBytesPerSecond, 16));
}

TEST(GpuPolicy, JoinsLateOnlyIfMappingIsTheBottleneckAndEnoughRemains) {
  EXPECT_TRUE(gpu_pays({.seconds = 1, .busy_seconds = 0.9}));
  EXPECT_FALSE(gpu_pays({.seconds = 0.1, .busy_seconds = 0.09}));
  EXPECT_FALSE(gpu_pays({.seconds = 60, .busy_seconds = 5}));
  EXPECT_FALSE(gpu_pays({.seconds = 1, .busy_seconds = 0.9, .share_done = 0.9}));
}

}  // namespace
}  // namespace gpumr
