#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "gpumr/tests/support/scratch.hpp"
#include "gpumr/tests/text/on_backend.hpp"
#include "gpumr/tests/text/random_jobs.hpp"
#include "gpumr/tests/text/reference.hpp"

namespace gpumr::testing {
namespace {

using Keys = OnBackend;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST_F(Keys, SpaceAndLineKeepEmptyPieces) {
  EXPECT_EQ(count_keys("a  b\r\n\r\n a\tb", {.tokenizer = Tokenizer::space}),
            (KeyCounts{{"", 3}, {"a", 1}, {"a\tb", 1}, {"b", 1}}));
  EXPECT_EQ(count_keys("a b\r\n\ra b\n\xFF", {.tokenizer = Tokenizer::line}),
            (KeyCounts{{"", 1}, {"a b", 2}, {"\xFF", 1}}));
}

TEST_F(Keys, FieldsComeInTheOrderOfTheList) {
  const std::string text = " a\tb  c d \n1 2\n";
  EXPECT_EQ(count_keys(text, {.fields = "3,1-2,1"}), (KeyCounts{{"c a b a", 1}}));
  EXPECT_EQ(count_keys(text, {.fields = "2-"}), (KeyCounts{{"b c d", 1}, {"2", 1}}));
  EXPECT_EQ(count_keys(text, {.fields = "-2"}), (KeyCounts{{"a b", 1}, {"1 2", 1}}));
}

TEST_F(Keys, ADelimiterMakesEmptyFields) {
  EXPECT_EQ(count_keys("a\t\tc\nx\ty\t\nz\n", {.fields = "2-3", .delimiter = "\\t"}),
            (KeyCounts{{" c", 1}, {"y ", 1}}));
  EXPECT_EQ(count_keys("甲！乙，丙\n，\n", {.fields = "2,1", .delimiter = "，"}),
            (KeyCounts{{"丙 甲！乙", 1}, {" ", 1}}));
}

TEST_F(Keys, IgnoringCaseFoldsFully) {
  EXPECT_EQ(count_keys("ΟΔΟΣ οδος, Straße STRASSE İ Ⱥ किताब",
                       {.tokenizer = Tokenizer::unicode, .ignore_case = true}),
            (KeyCounts{{"οδοσ", 2}, {"strasse", 2}, {"i\u0307", 1}, {"ⱥ", 1}, {"किताब", 1}}));
}

TEST_F(Keys, NgramsSpanNoLineRecordOrFile) {
  EXPECT_EQ(count_keys("a\nb  c\n", {.ngram = 2}), (KeyCounts{{"b c", 1}}));
  EXPECT_EQ(run_keys({"a b", "c d"}, {{.ngram = 2}}).counts, (KeyCounts{{"a b", 1}, {"c d", 1}}));
  EXPECT_EQ(count_keys("{\"t\":\"a b\\nc\"}\n{\"t\":\"d\"}", {.json_field = "t", .ngram = 2}),
            (KeyCounts{{"a b", 1}}));
}

TEST_F(Keys, AJsonFieldIsUnescaped) {
  EXPECT_EQ(
      count_keys(R"({"m":{"text":"no"},"text":"a\nb \ud83d \u0061"})", {.json_field = "text"}),
      (KeyCounts{{"a", 2}, {"b", 1}, {"\uFFFD", 1}}));
}

TEST_F(Keys, AStopListMayBeSavedInAnyUsualWay) {
  const KeyJob job{{.ignore_case = true}, "\xEF\xBB\xBFThe\r\n\r\n of \r\nSTRASSENBAHN"};
  EXPECT_EQ(run_keys({"the end OF Straßenbahn strassenbahx"}, job).counts,
            (KeyCounts{{"end", 1}, {"strassenbahx", 1}}));
}

TEST_F(Keys, IkLowersStopWordsAsItLowersTheText) {
  EXPECT_EQ(run_keys({"The GPU"}, {{Tokenizer::ik}, "The"}).counts, (KeyCounts{{"gpu", 1}}));
}

TEST_F(Keys, SkippedLinesAreCounted) {
  const KeyResult result =
      run_keys({"{\"t\":\"a b\\nc\"}\n \n{\"t\":null}\n{}\n{\"t\":1}\n{\"t\":\"\xFF\"}\nx\n"},
               {{.fields = "2", .json_field = "t", .skip_invalid = true}});
  EXPECT_EQ(result.counts, (KeyCounts{{"b", 1}}));
  EXPECT_THAT(result.report.notices,
              ElementsAre("skipped 3 lines with malformed JSON or invalid UTF-8",
                          "skipped 2 records whose \"t\" is missing or null",
                          "skipped 1 line with too few fields"));
  EXPECT_EQ(result.report.counters.at("skipped_invalid_lines"), 3);
}

TEST_F(Keys, JsonLinesReadAsTextAreNoticed) {
  EXPECT_THAT(run_keys({"{}"}, {.suffix = ".jsonl"}).report.notices,
              ElementsAre(HasSubstr("--json-field")));
  EXPECT_THAT(run_keys({"{}"}, {.suffix = ".jsonl.d/x"}).report.notices, ElementsAre());
}

TEST_F(Keys, AFieldThatNoRecordHasIsAnError) {
  EXPECT_THAT(error_of([] { count_keys("{\"body\":\"a\"}\n", {.json_field = "text"}); }),
              HasSubstr("0.txt: no record has a string field \"text\""));
  EXPECT_EQ(count_keys("\n", {.json_field = "text"}), KeyCounts{});
}

TEST_F(Keys, TheFirstFaultIsNamedByFileAndOffset) {
  const std::string gbk = repeated("a b ", 10'000) + "\xD6\xD0\xCE\xC4\n\xFF";
  for (const Tokenizer tokenizer : {Tokenizer::unicode, Tokenizer::ik, Tokenizer::jieba}) {
    for (const char* fields : {"", "1"}) {
      EXPECT_THAT(error_of([&] { run_keys({"ok", gbk}, {{tokenizer, fields}}); }),
                  HasSubstr("1.txt: byte 40000 is not UTF-8"));
    }
  }
  EXPECT_THAT(error_of([] { count_keys("{}\r\n {\n\"\xFF\n", {.json_field = "t"}); }),
              HasSubstr("0.txt: the line at byte 4 is not"));
  EXPECT_THAT(error_of([] { count_keys("{\"x\":\"\xD6\\\"}\n{", {.json_field = "t"}); }),
              HasSubstr("0.txt: byte 6 is not UTF-8"));
}

TEST_F(Keys, NoBlockSizeChangesTheNgrams) {
  const std::vector<std::string> files = {
      "It's a-b,c the the the the the the the the D 3.5 e\r\nf g\th 潮水 i j k l m n o p",
      "q r s t u"};
  for (const Tokenizer tokenizer : {Tokenizer::whitespace, Tokenizer::unicode, Tokenizer::jieba}) {
    for (const int ngram : {2, 4}) {
      KeyJob job{{.tokenizer = tokenizer, .ngram = ngram}, "the"};
      const KeyCounts whole = run_keys(files, job).counts;
      if (tokenizer == Tokenizer::whitespace) {
        ASSERT_EQ(whole, reference_counts(files, job));
      }
      for (job.block_bytes = 1; job.block_bytes < 100; ++job.block_bytes) {
        ASSERT_EQ(run_keys(files, job).counts, whole) << job.block_bytes;
      }
    }
  }
}

TEST_F(Keys, EveryCombinationAgreesWithTheReference) {
  std::mt19937 random(4);
  for (int round = 0; round < 600; ++round) {
    KeyJob job = random_key_job(random);
    const bool several_pieces = round % 60 == 0;
    if (several_pieces) job.block_bytes = 50'000;
    const std::vector<std::string> files = {
        random_input(random, job.options, several_pieces ? 30'000 : 150),
        random_input(random, job.options, 20)};
    ASSERT_EQ(run_keys(files, job).counts, reference_counts(files, job)) << "round " << round;
  }
}

}  // namespace
}  // namespace gpumr::testing
