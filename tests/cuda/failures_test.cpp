// A card that is missing, full or failing.
#include <gmock/gmock.h>

#include <thread>

#include "gpumr/tests/cuda/support.hpp"
#include "gpumr/tests/emulator/emulator.hpp"
#include "gpumr/tests/support/scratch.hpp"

namespace gpumr::testing {
namespace {

using ::testing::HasSubstr;

class GpuFailures : public ::testing::Test, protected GpuCount {
 protected:
  void TearDown() override { emulator::configure({}); }

  // Makes each runtime call, launch and allocation of the job fail in turn.
  void fail_everywhere(const std::function<std::string()>& job, const std::string& expected) {
    constexpr std::uint64_t kLeastCalls = 50;
    constexpr int kMostStreams = 12;
    int ignored = 0;
    for (std::uint64_t call = 1;; ++call) {
      emulator::configure({.seed = call, .failing_call = call});
      std::string result;
      const std::string error = error_of([&] { result = job(); });
      ASSERT_EQ(emulator::live_resources(), 0) << "call " << call;
      if (emulator::calls() < call) {
        EXPECT_EQ(result, expected) << error;
        EXPECT_GT(call, kLeastCalls);
        return;
      }
      // Only a stream's destructor may ignore a failure, since its work is over.
      if (result == expected && ++ignored <= kMostStreams) continue;
      ASSERT_THAT(error, HasSubstr("(cudaError")) << "call " << call;
    }
  }
};

TEST_F(GpuFailures, EveryCallOfACountThatSpillsAndMerges) {
  const std::string text =
      "a b a-key-that-lives-in-the-arena a\nb c c a-key-that-lives-in-the-arena";
  options.threads = 2;
  options.tuning = {
      .block_bytes = 40, .device_block_bytes = 48, .table_slots = 2, .spill_bytes = 1};
  fail_everywhere([&] { return count(text); }, count_lines(plain_counts(text)));
}

TEST_F(GpuFailures, EveryCallOfAFilteredMerge) {
  options.threads = 1;
  options.reducers = 2;
  results.min_count = 3;
  fail_everywhere([&] { return merge("a\t1\nb\t1\na\t2\n"); }, "a\t3\n");
}

TEST_F(GpuFailures, CardThatOthersHaveFilledGivesSmallerBatches) {
  emulator::configure({.multiprocessors = 132, .memory_bytes = 700 * kKiB});
  const std::string text = mixed_words(10'000, 20'000, 1);
  EXPECT_TRUE(count(text) == count_lines(plain_counts(text)));
}

TEST_F(GpuFailures, AutomaticStaysOnTheCpuAndSaysWhy) {
  options.backend = BackendChoice::automatic;
  options.tuning = {.block_bytes = 4, .gpu_after_bytes = 1};
  const std::vector<std::pair<emulator::Settings, std::string>> cases = {
      {{.devices = 0}, "no NVIDIA driver"},
      {{.memory_bytes = 100 * kKiB}, "of memory left"},
      {{.failing_call = 2}, "cannot create a context"}};
  for (const auto& [settings, reason] : cases) {
    emulator::configure(settings);
    EXPECT_EQ(count("a b a b a"), "a\t3\nb\t2\n");
    EXPECT_EQ(report.backend, "cpu");
    EXPECT_THAT(report.backend_reason, HasSubstr(reason));
  }
}

// As when the input ends while another thread starts the GPU.
TEST_F(GpuFailures, ThreadThatNeverUsedTheCardMayEndTheBackend) {
  Context context(options);
  auto backend = builtin_gpu()->make_backend(AddCountsJob{}, {.context = &context});
  std::jthread([&] { backend.reset(); }).join();
  EXPECT_EQ(emulator::live_resources(), 0);
}

}  // namespace
}  // namespace gpumr::testing
