#include <gmock/gmock.h>

#include <atomic>

#include "gpumr/tests/engine/words.hpp"
#include "gpumr/tests/support/backends.hpp"

namespace gpumr::testing {
namespace {

using namespace std::string_literals;

class WordCount : public OnEachBackend {
 protected:
  static Counted count(const std::string& text, const Tuning& tuning = {}, int reducers = 1) {
    return count_words(text, {.reducers = reducers, .backend = GetParam(), .tuning = tuning});
  }
  // The emulator is slow.
  static std::string sample(unsigned seed, int words = 40'000) {
    std::mt19937 random(seed);
    return random_words(random, on_gpu() ? words / 16 : words);
  }
};
GPUMR_ON_EACH_BACKEND(WordCount);

TEST_P(WordCount, BlockSizeDoesNotChangeCounts) {
  const std::string text = "tide 潮水 tide\r\n\nebb\ttide\f潮水\r\nlonger-than-fifteen-bytes \v";
  const WordCounts expected = {
      {"\v", 1}, {"ebb", 1}, {"longer-than-fifteen-bytes", 1}, {"tide", 3}, {"潮水", 2}};
  for (std::size_t bytes = 1; bytes <= text.size() + 1; ++bytes) {
    EXPECT_EQ(count(text, {.block_bytes = bytes, .device_block_bytes = 2 * bytes}).counts, expected)
        << bytes;
  }
}

TEST_P(WordCount, WordsMayBeLongerThanABlock) {
  const std::string word(on_gpu() ? 40'000 : 400'000, 'x');
  const WordCounts expected = {{"a", 1}, {word, 2}, {word + 'y', 1}};
  const std::string text = word + " a " + word + "y\n" + word;
  EXPECT_EQ(count(text).counts, expected);
  EXPECT_EQ(count(text, {.block_bytes = 100, .device_block_bytes = 1000}).counts, expected);
}

TEST_P(WordCount, NulIsAByteLikeAnyOther) {
  std::string text = "a a\0 a\0\0 a\0 a\0b"s;
  WordCounts expected;
  for (std::size_t size = 1; size <= 70; ++size) {
    text += ' ' + std::string(size, '\0');
    expected.emplace_back(std::string(size, '\0'), 1);
  }
  expected.insert(expected.end(), {{"a", 1}, {"a\0"s, 2}, {"a\0\0"s, 1}, {"a\0b"s, 1}});
  EXPECT_EQ(count(text).counts, expected);
  EXPECT_EQ(count(text, {.no_table = true}).counts, expected);
}

TEST_P(WordCount, InputWithNoWordsGivesNoKeys) {
  for (const char* text : {"", "\n", " \t\r\n\f\f "}) {
    EXPECT_THAT(count(text).counts, ::testing::IsEmpty());
    EXPECT_THAT(count(text, {}, 3).counts, ::testing::IsEmpty());
  }
}

TEST_P(WordCount, KeysAreEqualByTheirBytesAndNotTheirHashes) {
  const std::string text = sample(1, 16'000);
  EXPECT_EQ(count(text, {.hash_bits = 2}).counts, count_with_a_map(text));
}

TEST_P(WordCount, TheTableMayOverflow) {
  const std::string text = sample(2);
  for (const std::size_t slots : {1, 64, 1024}) {
    EXPECT_EQ(count(text, {.table_slots = slots}).counts, count_with_a_map(text)) << slots;
  }
}

TEST_P(WordCount, NoTableIsNeeded) {
  const std::string text = sample(3);
  EXPECT_EQ(count(text, {.no_table = true}, 7).counts, count_with_a_map(text, 7));
}

TEST_P(WordCount, RunsAreMergedExactly) {
  const std::string text = sample(4);
  const Counted counted =
      count(text, {.block_bytes = 4096, .device_block_bytes = 8192, .spill_bytes = 1}, 300);
  EXPECT_EQ(counted.counts, count_with_a_map(text, 300));
  EXPECT_TRUE(on_gpu() || counted.report.spilled_bytes > 0);
}

TEST_P(WordCount, RandomInputAndSettingsAgreeWithAMap) {
  for (unsigned seed = 0; seed < (on_gpu() ? 12 : 60); ++seed) {
    std::mt19937 random(seed);
    const auto maybe = [&](std::size_t most) { return random() % 2 * (1 + random() % most); };
    const std::string text = sample(seed, static_cast<int>(random() % 8000));
    const Options options{.reducers = 1 + static_cast<int>(maybe(600)),
                          .backend = GetParam(),
                          .threads = 1 + static_cast<unsigned>(random() % 5),
                          .tuning = {.block_bytes = maybe(5000),
                                     .device_block_bytes = maybe(20'000),
                                     .table_slots = maybe(3000),
                                     .spill_bytes = maybe(2 * kMiB),
                                     .range_bytes = maybe(10'000),
                                     .hash_bits = 64 - static_cast<int>(maybe(60)),
                                     .no_table = random() % 5 == 0}};
    const Counted counted = count_words(text, options);
    const WordCounts expected = count_with_a_map(text, options.reducers);
    ASSERT_EQ(counted.counts, expected) << "seed " << seed;
    std::uint64_t words = 0;
    for (const auto& [word, times] : expected) words += times;
    EXPECT_EQ(counted.report.map_output_records, words) << "seed " << seed;
  }
}

// The same block over and over, then one more word.
class RepeatedWord : public BlockSource {
 public:
  static constexpr std::uint64_t kBlockWords = 1 << 20;

  explicit RepeatedWord(std::uint64_t blocks) : blocks_(blocks) {
    for (std::size_t at = 0; at < kBlockWords; ++at) text_.append(std::string_view("a\n"));
  }
  bool next(std::span<char> /*space*/, Block& block) override {
    const std::uint64_t at = taken_++;
    block.text = text_.view().substr(0, at == blocks_ ? 2 : text_.size());
    block.segments = {{}};
    return at <= blocks_;
  }
  const FileNames& file_names() const override { return names_; }
  std::optional<std::uint64_t> expected_bytes() const override { return blocks_ * text_.size(); }

 private:
  std::uint64_t blocks_;
  std::atomic<std::uint64_t> taken_ = 0;
  Buffer<char> text_;
  FileNames names_{"repeated"};
};

TEST_P(WordCount, SlowCountsPass32Bits) {
  if (on_gpu() && builtin_gpu()->inventory().devices[0].name.starts_with("Emulated")) {
    GTEST_SKIP() << "the emulator would take hours";
  }
  constexpr std::uint64_t kWords = std::uint64_t{1} << 32;
  RepeatedWord source(kWords / RepeatedWord::kBlockWords);
  Context context({.backend = GetParam()});
  EXPECT_EQ(count_words(source, context).counts, WordCounts({{"a", kWords + 1}}));
}

// Enough keys for the tables to grow many times, to be skipped, and to be sorted in many buckets.
TEST(CpuBackend, ManyKeysAgreeWithAMap) {
  for (const std::string stem : {"", "mid-sized-key:", "https://example.org/a/long/shared/path/"}) {
    for (const unsigned distinct : {30'000U, ~0U}) {
      std::mt19937 random(distinct);
      std::string text;
      for (int word = 0; word < 120'000; ++word) {
        text += stem + std::to_string(random() % distinct) + ' ';
      }
      EXPECT_TRUE(count_words(text, {.backend = BackendChoice::cpu}).counts ==
                  count_with_a_map(text))
          << stem << distinct;
    }
  }
}

TEST(AutomaticBackend, ASmallJobStaysOnTheCpu) {
  EXPECT_EQ(count_words("a b a", {}).report.backend, "cpu");
}

TEST(AutomaticBackend, TheGpuMayJoinMidway) {
  GPUMR_SKIP_WITHOUT_GPU();
  std::mt19937 random(5);
  const std::string text = random_words(random, 3000);
  for (const std::size_t spill_bytes : {0, 1}) {
    const Counted counted = count_words(
        text,
        {.reducers = 3,
         .tuning = {.block_bytes = 1000, .spill_bytes = spill_bytes, .gpu_after_bytes = 20'000}});
    EXPECT_EQ(counted.report.backend, "cpu+gpu");
    EXPECT_EQ(counted.report.map_output_records, 3000);
    EXPECT_EQ(counted.counts, count_with_a_map(text, 3));
  }
}

}  // namespace
}  // namespace gpumr::testing
