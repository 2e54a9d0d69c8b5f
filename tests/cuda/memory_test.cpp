// What the backend keeps on the device, and when it gives records up.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "gpumr/tests/cuda/support.hpp"

namespace gpumr::testing {
namespace {

class GpuMemory : public ::testing::Test {
 protected:
  // Maps the blocks in turn, and checks the counts of all runs together.
  void map(const std::vector<std::string>& blocks) {
    Context context(options);
    WordCounts found;
    const auto add_up = [&](const Ranges& ranges) {
      gpumr::Run run;
      for (std::size_t range = 0; range < ranges.size(); ++range) {
        ranges.load(range, run);
        for (std::size_t at = 0; at < run.size(); ++at) {
          found[run.view().key(at).str()] += run.view().value(at);
        }
      }
    };
    spills = 0;
    const FileNames names{"text"};
    const auto spill = [&](const Ranges& ranges) {
      ++spills;
      add_up(ranges);
    };
    const auto backend = builtin_gpu()->make_backend(
        WordCountJob{}, nullptr,
        {.context = &context, .file_names = &names, .expected_bytes = 1, .spill = spill});
    std::string all;
    for (const auto mapper = backend->make_mapper(); const std::string& block : blocks) {
      const std::string text = block + "\n";
      mapper->map({.text = text, .segments = {Segment{}}});
      mapper->flush();
      all += text;
    }
    backend->end_map();
    add_up(*backend->finish({}));
    EXPECT_TRUE(found == plain_counts(all));
    peak_bytes = context.finish().peak_gpu_memory_bytes;
  }

  static std::vector<std::string> distinct_blocks(std::size_t blocks, std::size_t words) {
    std::vector<std::string> made(blocks);
    for (std::size_t at = 0; at < blocks * words; ++at)
      made[at / words] += fmt::format("{:x} ", at);
    return made;
  }

  Options options{.backend = BackendChoice::gpu, .tuning = {.device_block_bytes = 8 * kKiB}};
  int spills = 0;
  std::uint64_t peak_bytes = 0;
};

TEST_F(GpuMemory, FollowsTheDistinctKeysAndNotTheInput) {
  for (const bool no_table : {false, true}) {
    options.tuning.no_table = no_table;
    const std::string block = mixed_words(400, 300, 1);
    map(std::vector(20, block));
    const std::uint64_t before = peak_bytes;
    map(std::vector(100, block));
    EXPECT_LT(peak_bytes, 2 * before) << no_table;
    EXPECT_EQ(spills, 0);
  }
}

TEST_F(GpuMemory, HotWordsThatTheTableRefusesCombineInSharedMemory) {
  // Only a block's first round of threads can reach the log.
  options.tuning = {.table_slots = 1, .spill_bytes = 200 * kKiB};
  for (const std::string word : {"a ", "a-hot-word-in-the-arena "}) {
    map({"cold", repeated(word, 20'000)});
    EXPECT_LE(spills, 2) << word;
  }
}

TEST_F(GpuMemory, SpillsOnlyWhenDistinctKeysFillTheDevice) {
  options.gpu_memory = kMiB;
  map(distinct_blocks(2, 1000));
  EXPECT_EQ(spills, 0);
  map(distinct_blocks(20, 1000));
  EXPECT_GE(spills, 2);
  EXPECT_LE(spills, 8);
  EXPECT_LE(peak_bytes, kMiB);
}

TEST_F(GpuMemory, KeysThatRepeatOnlyLaterAreStillCombined) {
  const std::vector<std::string> once = distinct_blocks(16, 500);
  std::vector<std::string> blocks;
  while (blocks.size() < 10 * once.size()) blocks.insert(blocks.end(), once.begin(), once.end());
  options.gpu_memory = 4 * kMiB;
  map(blocks);
  EXPECT_EQ(spills, 0);
}

}  // namespace
}  // namespace gpumr::testing
