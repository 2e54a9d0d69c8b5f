// Word count through each path that is particular to the GPU.
#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <vector>

#include "gpumr/tests/cuda/support.hpp"
#include "gpumr/tests/support/gpu.hpp"
#include "gpumr/tests/support/scratch.hpp"

namespace gpumr::testing {
namespace {

using ::testing::HasSubstr;

class GpuCounts : public ::testing::Test, protected GpuCount {
 protected:
  void SetUp() override { GPUMR_SKIP_WITHOUT_GPU(); }

  // Not EXPECT_EQ, whose account of the difference takes quadratic time.
  bool counts_rightly(const std::string& text) {
    return count(text) == count_lines(plain_counts(text));
  }

  Tuning& tuning = options.tuning;
};

TEST_F(GpuCounts, NoWords) {
  EXPECT_EQ(count(""), "");
  EXPECT_EQ(count(repeated(" \n", 1000)), "");
  EXPECT_EQ(report.backend, "gpu");
}

TEST_F(GpuCounts, WordsOfEveryLengthAtEveryPlaceInATile) {
  std::string text;
  for (std::size_t length = 1; length <= 70; ++length) {
    for (const char letter : {'a', '\0', '\xFF'})
      text += repeated(std::string(length, letter) + " ", 9);
  }
  for (const std::size_t length : {479, 480, 481, 511, 512, 513, 5000}) {
    text += repeated(std::string(length, 'z') + "\n", 3);
  }
  for (std::size_t shift = 0; shift < 17; shift += 4) {
    EXPECT_TRUE(counts_rightly(std::string(shift, ' ') + text)) << shift;
  }
}

TEST_F(GpuCounts, EveryBlockSize) {
  const std::string text = "tide 潮水 tide\r\n\nebb\ttide a-word-longer-than-a-slot\ftide";
  for (std::size_t bytes = 1; bytes <= text.size() + 1; ++bytes) {
    tuning = {.block_bytes = bytes};
    EXPECT_TRUE(counts_rightly(text)) << "host blocks of " << bytes;
    tuning = {.block_bytes = 8, .device_block_bytes = bytes};
    EXPECT_TRUE(counts_rightly(text)) << "device blocks of " << bytes;
  }
}

TEST_F(GpuCounts, TwoBitHash) {
  tuning.hash_bits = 2;
  EXPECT_TRUE(counts_rightly(mixed_words(10'000, 3000, 1)));
}

TEST_F(GpuCounts, TableThatOverflows) {
  for (const std::size_t slots : {1, 7, 500}) {
    tuning.table_slots = slots;
    EXPECT_TRUE(counts_rightly(mixed_words(8000, 5000, 2))) << slots;
  }
}

TEST_F(GpuCounts, KeepsToItsMemoryBySpilling) {
  const std::string text = mixed_words(15'000, 100'000, 3);
  options.gpu_memory = 300 * kKiB;
  EXPECT_TRUE(counts_rightly(text));
  EXPECT_LE(report.peak_gpu_memory_bytes, options.gpu_memory);
  options.gpu_memory = 0;
  count(text);
  EXPECT_GT(report.peak_gpu_memory_bytes, 4 * 300 * kKiB);
}

TEST_F(GpuCounts, WordLongerThanADeviceBlock) {
  options.gpu_memory = 2 * kMiB;
  const std::string word(300 * kKiB, 'q');
  const std::string filler = mixed_words(8000, 20'000, 5);
  EXPECT_TRUE(counts_rightly(filler + word + " " + filler + word + "r " + word));
  options.gpu_memory = 300 * kKiB;
  EXPECT_THAT(error_of([&] { count(word); }), HasSubstr("raise --gpu-memory"));
}

TEST_F(GpuCounts, TooLittleMemoryOrNoSuchDeviceIsRefused) {
  options.gpu_memory = 10 * kKiB;
  EXPECT_THAT(error_of([&] { count("a"); }), HasSubstr("raise --gpu-memory"));
  options.device = 99;
  EXPECT_THAT(error_of([&] { count("a"); }), HasSubstr("there is no GPU 99"));
}

TEST_F(GpuCounts, PartitionsOfEachPrefixSizeMatchTheCpu) {
  const std::string text = mixed_words(1500, 3000, 6);
  for (const int reducers : {3, 300}) {
    options.reducers = reducers;
    options.backend = BackendChoice::cpu;
    const std::string expected = count(text);
    options.backend = BackendChoice::gpu;
    for (const std::size_t spill_bytes : {0, 9000}) {
      tuning.spill_bytes = spill_bytes;
      EXPECT_TRUE(count(text) == expected) << reducers << " " << spill_bytes;
    }
  }
}

TEST_F(GpuCounts, IllegalPartitionNamesItsKey) {
  options.reducers = 2;
  results.partitioner = Partitioner::alphabet;
  for (const std::string word : {"zoo", "zoological-gardens-of-the-world"}) {
    EXPECT_THAT(error_of([&] { count("ant bee " + word); }),
                HasSubstr("illegal partition 2 for the key \"" + word + "\""));
  }
}

TEST_F(GpuCounts, FiltersOnTheDevice) {
  const std::string text = mixed_words(5000, 200, 7);
  WordCounts counts = plain_counts(text);
  std::vector<std::pair<std::string, std::uint64_t>> ranked(counts.begin(), counts.end());
  std::ranges::sort(ranked, [](const auto& a, const auto& b) {
    return a.second != b.second ? a.second > b.second : a.first < b.first;
  });
  for (const std::size_t top : {1, 50, 150, 1000}) {
    std::string expected;
    for (std::size_t at = 0; at < std::min(top, ranked.size()); ++at)
      expected += count_lines({ranked[at]});
    results.top = top;
    EXPECT_EQ(count(text), expected) << top;
  }
  results = {.min_count = 20};
  std::erase_if(counts, [](const auto& pair) { return pair.second < 20; });
  EXPECT_EQ(count(text), count_lines(counts));
}

TEST_F(GpuCounts, MergesTheHostsRecordsUnderLocks) {
  const std::string lines = "\t1\na\t4294967295\n" + std::string(40, 'k') + "\t3\n";
  for (const std::size_t spill_bytes : {0, 3000}) {
    tuning.spill_bytes = spill_bytes;
    EXPECT_EQ(merge(repeated(lines, 2000)),
              "\t2000\na\t8589934590000\n" + std::string(40, 'k') + "\t6000\n");
  }
}

TEST_F(GpuCounts, SeededMixturesOfAllTunings) {
  for (unsigned seed = 1; seed <= 25; ++seed) {
    std::mt19937 random(seed);
    const auto maybe = [&](std::size_t least, std::size_t most) {
      return random() % 2 == 0 ? 0 : least + random() % (most - least);
    };
    tuning = {.block_bytes = maybe(100, 5000),
              .device_block_bytes = maybe(2000, 20'000),
              .table_slots = maybe(1, 2000),
              .spill_bytes = maybe(5000, 50'000),
              .range_bytes = maybe(2000, 20'000),
              .hash_bits = random() % 4 == 0 ? 2 : 64,
              .no_table = random() % 4 == 0};
    options.gpu_memory = maybe(270 * kKiB, kMiB);
    options.threads = 1 + random() % 4;
    const std::size_t words = 1 + random() % 4000;
    EXPECT_TRUE(counts_rightly(mixed_words(words, 1 + random() % 5000, seed))) << "seed " << seed;
    EXPECT_EQ(report.map_output_records, words) << "seed " << seed;
  }
}

}  // namespace
}  // namespace gpumr::testing
