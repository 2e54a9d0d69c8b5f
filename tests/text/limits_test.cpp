#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "gpumr/kernels/limits.hpp"
#include "gpumr/tests/support/scratch.hpp"
#include "gpumr/tests/text/count_keys.hpp"

namespace gpumr::testing {
namespace {

using ::testing::HasSubstr;

TEST(KeyLimits, AKeyMayHaveSixteenMebibytesAndNoMore) {
  const std::string longest = "a\n" + std::string(kMaxKeyBytes, 'x');
  for (const Tokenizer tokenizer : {Tokenizer::line, Tokenizer::space}) {
    EXPECT_EQ(count_keys(longest, {tokenizer}).size(), 2U);
    EXPECT_THAT(error_of([&] { count_keys(longest + "x", {tokenizer}); }),
                HasSubstr("0.txt: a key near byte 2 is longer than the limit of 16"));
  }
}

TEST(KeyLimits, TheLimitAppliesAfterFoldingAndJoining) {
  const std::string half(kMaxKeyBytes / 2, 'x');
  const std::string halves = half + " " + half;
  EXPECT_THAT(error_of([] { count_keys(repeated("ΐ", 3 << 20), {.ignore_case = true}); }),
              HasSubstr("0.txt: a key near byte 0"));
  for (const std::size_t block_bytes : {kMiB, 32 * kMiB}) {
    const KeyJob job{.options = {.ngram = 2}, .block_bytes = block_bytes};
    EXPECT_THAT(error_of([&] { run_keys({halves}, job); }), HasSubstr("a key near byte"));
  }
}

TEST(KeyLimits, AMegabyteOfMarksIsOneWord) {
  const std::string marks = repeated("\u0301", 500'000);
  const std::string word = "a" + marks + "." + marks + "b";
  EXPECT_TRUE(count_keys(word + "." + marks, {Tokenizer::unicode}) == (KeyCounts{{word, 1}}));
}

TEST(KeyLimits, AnNgramReachesOverEndlessStopWords) {
  const std::string gap = repeated("the ", 200'000);
  const KeyJob job{.options = {.ngram = 3}, .stopwords = "the", .block_bytes = 100'000};
  EXPECT_EQ(run_keys({"a " + gap + "b " + gap + "c d"}, job).counts,
            (KeyCounts{{"a b c", 1}, {"b c d", 1}}));
}

TEST(KeyLimits, TextThatNeedsTooMuchScratchNamesTheMemoryItNeeds) {
  const KeyJob job{.options = {Tokenizer::jieba}, .memory = 64 * kMiB};
  EXPECT_THAT(error_of([&] { run_keys({repeated("哈", 1'000'000)}, job); }),
              ::testing::AllOf(HasSubstr("0.txt: the unbroken text"), HasSubstr("--memory")));
}

}  // namespace
}  // namespace gpumr::testing
