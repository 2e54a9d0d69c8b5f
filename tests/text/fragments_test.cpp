// Whole jobs on text whose fragments have every size, since a GPU treats long ones differently.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "gpumr/tests/chinese/plain_ik.hpp"
#include "gpumr/tests/support/scratch.hpp"
#include "gpumr/tests/text/on_backend.hpp"
#include "gpumr/tests/text/reference.hpp"

namespace gpumr::testing {
namespace {

using Fragments = OnBackend;

void expect_as_the_reference(const std::string& text, const KeyOptions& options) {
  const KeyCounts expected = reference_counts({text}, {options});
  EXPECT_FALSE(expected.empty());
  EXPECT_EQ(count_keys(text, options), expected);
}

// Lines of up to about 2 KB, most of them short.
std::string uneven_lines(std::mt19937& random, const std::vector<std::string>& parts,
                         const std::string& before = "", const std::string& after = "") {
  std::string text;
  for (int line = 0; line < 60; ++line) {
    text.append(before).append(random_text(random, parts, 1 << random() % 10)).append(after);
    text += random() % 2 == 0 ? "\n" : "\r\n";
  }
  return text;
}

TEST_F(Fragments, OfJsonRecords) {
  std::mt19937 random(1);
  const std::vector<std::string> parts = {"tide ",   "潮",   "\\n", "\\\"", "\\ud83d\\ude00",
                                          "\\u00e9", "\\\\", " ",   "{",    repeated("w", 20)};
  const std::string other = R"("u":[1.5,{"t":")" + repeated("no ", 50) + "\"},null]";
  std::string text = uneven_lines(random, parts, R"({"t":")", "\"," + other + "}");
  text += uneven_lines(random, parts, R"({"t":")", "\"}");
  text += uneven_lines(random, parts, R"({"t":")", "\xFF\"}") + "{" + other + "}\n";
  expect_as_the_reference(text, {.json_field = "t", .skip_invalid = true});
  const Report report = run_keys({text}, {{.json_field = "t", .skip_invalid = true}}).report;
  EXPECT_EQ(report.counters.at("skipped_invalid_lines"), 60);
  EXPECT_EQ(report.counters.at("skipped_records_without_field"), 1);
}

// The bits of the open brackets leave a register, come back, and leave it again changed.
TEST_F(Fragments, OfDeepJson) {
  const std::string arrays = repeated("[", 200) + repeated("]", 200);
  const std::string objects = repeated("{\"\":", 200) + "0" + repeated("}", 200);
  const std::string record =
      "{\"a\":[" + objects + "," + arrays + "," + objects + "],\"t\":\"x\"}\n";
  EXPECT_EQ(count_keys(repeated(record, 9), {.json_field = "t"}), (KeyCounts{{"x", 9}}));
}

TEST_F(Fragments, OfFields) {
  std::mt19937 random(2);
  const std::string text = uneven_lines(random, {"a", "bb", " ", "\t", ",", repeated("w", 31)});
  for (const char* delimiter : {"", ","}) {
    expect_as_the_reference(text, {.fields = "9,2,20", .delimiter = delimiter});
  }
}

TEST_F(Fragments, OfLongWords) {
  std::mt19937 random(3);
  const std::string text =
      uneven_lines(random, {"Tide", "ΐ", "ß", "\u0301", "7", "_", "a.b"}, "- ");
  expect_as_the_reference(text, {.tokenizer = Tokenizer::unicode, .ignore_case = true});
  expect_as_the_reference(text, {.ignore_case = true, .ngram = 2});
  expect_as_the_reference(text, {.tokenizer = Tokenizer::line, .min_length = 300});
}

TEST_F(Fragments, WithEveryKindOfInvalidSequence) {
  for (const std::string bad : {"\x80", "\xC3", "\xC0\x80", "\xE6\xBD", "\xE6\xBD\xAE\xAE",
                                "\xED\xA0\x80", "\xF0\x9F\x98\x80\x80", "\xF4\x90\x80\x80"}) {
    for (const std::size_t before : {0, 42, 200}) {
      const std::string text = repeated("ḁ", before) + bad + repeated("ḁ", 100);
      EXPECT_THAT(error_of([&] { count_keys(text, {Tokenizer::unicode}); }),
                  ::testing::HasSubstr("byte " + std::to_string(icu_valid_bytes(text)) + " is"));
    }
  }
  expect_as_the_reference("É" + repeated("\x80", 300) + "É\xF0\x9F", {.ignore_case = true});
}

TEST_F(Fragments, OfChineseAgreeWithThePlainIk) {
  std::mt19937 random(4);
  const std::string words = "甲乙\n乙丙\n甲乙丙甲\n丙一\n十年\na甲\n";
  const std::string units = "年\n年甲\n";
  std::vector<std::string> parts = {"甲", "乙", "丙", "一", "十", "年", "1", ",", "A", "。"};
  std::string text = uneven_lines(random, parts);
  parts.pop_back();
  text += uneven_lines(random, parts);

  const Scratch lists;
  const KeyOptions options{.tokenizer = Tokenizer::ik,
                           .dict = lists.write("words", words),
                           .quantifiers = lists.write("units", units),
                           .ngram = 2};
  EXPECT_EQ(count_keys(text, options),
            reference_counts({PlainIk(words, units).cut(text)}, {{.ngram = 2}}));
}

// Every byte gives a key, or grows as much as a byte can.
TEST_F(Fragments, ThatMakeTheMostOutput) {
  constexpr std::size_t kTimes = 20'000;
  EXPECT_EQ(count_keys(repeated("\n", kTimes), {Tokenizer::space}), (KeyCounts{{"", kTimes}}));
  EXPECT_EQ(count_keys(repeated(" ", kTimes), {.tokenizer = Tokenizer::space, .ngram = 2}),
            (KeyCounts{{" ", kTimes}}));
  EXPECT_EQ(count_keys(repeated("ΐ ", kTimes), {.fields = "1-,1-", .ignore_case = true}).size(),
            1U);
  EXPECT_EQ(count_keys(repeated("a\n", kTimes), {Tokenizer::jieba}), (KeyCounts{{"a", kTimes}}));
}

}  // namespace
}  // namespace gpumr::testing
