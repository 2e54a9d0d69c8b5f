#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "gpumr/host/text/unicode_tables.hpp"
#include "gpumr/kernels/text/fold_case.hpp"
#include "gpumr/kernels/text/segmenting.hpp"
#include "gpumr/kernels/text/unicode_words.hpp"
#include "gpumr/tests/text/reference.hpp"
#include "gpumr/tests/text/run_pass.hpp"

namespace gpumr::testing {
namespace {

using Segments = std::vector<std::string>;

const Segmenting<UnicodeWords>& unicode_pass() {
  static const Segmenting<UnicodeWords> pass{{unicode_tables()}};
  return pass;
}

std::string utf8_of(char32_t code) {
  char bytes[4];
  return {bytes, encode_utf8(code, bytes)};
}

// A segment at a time, without the segmenter's short cuts. Also gives the token text.
Segments segments_of(const std::string& text, std::string* token_text = nullptr) {
  Segments segments;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at < end;) {
    const WordSegment found = unicode_pass().segmenter.segment_from(at, end);
    const std::string segment(at, found.end);
    if (segment == "\n" && !segments.empty() && segments.back() == "\r") {
      segments.back() += segment;  // WB3, which makes no difference to words
    } else {
      segments.push_back(segment);
    }
    if (token_text != nullptr && found.is_word) *token_text += segment + kTokenEnd;
    if (token_text != nullptr && is_line_end(*at)) *token_text += kLineEnd;
    at = found.end;
  }
  return segments;
}

// A line with no tokens has no effect.
std::string without_empty_lines(std::string tokens) {
  const auto both_end_lines = [](char a, char b) { return a == kLineEnd && b == kLineEnd; };
  tokens.erase(std::unique(tokens.begin(), tokens.end(), both_end_lines), tokens.end());
  return tokens;
}

void expect_short_cuts_and_cuts_change_nothing(const std::string& text) {
  SCOPED_TRACE(::testing::PrintToString(text));
  std::string expected;
  segments_of(text, &expected);
  ASSERT_EQ(without_empty_lines(run_pass_with<WideScan>(unicode_pass(), text).made),
            without_empty_lines(expected));
  std::string in_fragments;
  for (std::size_t at = 0, cut = 0; at < text.size(); at = cut) {
    cut = unicode_pass().next_cut<ByteScan>(text, at + 1, text.size());
    in_fragments += run_pass_with<ByteScan>(unicode_pass(), text.substr(at, cut - at)).made;
  }
  ASSERT_EQ(in_fragments, expected);
}

TEST(UnicodeWords, PassesUnicodesWordBreakTest) {
  std::ifstream file(GPUMR_WORD_BREAK_TEST);
  if (!file) GTEST_SKIP() << "WordBreakTest.txt is missing; install unicode-data";
  int cases = 0;
  for (std::string line; std::getline(file, line);) {
    std::istringstream items(line.substr(0, line.find('#')));
    Segments expected;
    std::string text;
    for (std::string mark, code; items >> mark >> code;) {
      if (mark == "÷") expected.emplace_back();
      const std::string bytes = utf8_of(std::stoul(code, nullptr, 16));
      expected.back() += bytes;
      text += bytes;
    }
    if (text.empty()) continue;
    ++cases;
    ASSERT_EQ(segments_of(text), expected) << line;
    expect_short_cuts_and_cuts_change_nothing(text + "\n   ");
  }
  EXPECT_GT(cases, 1800);
}

// One or two of each class for which ICU follows the default rules.
const Segments kWordParts = {"a",      "Zz",     "7",      "é",      "א",  "'",  "\"",
                             ".",      ",",      "·",      "_",      " ",  "  ", "\u3000",
                             "\u0301", "\u00AD", "\u200D", "\u2139", "😀", "🇩",  "-",
                             "\t",     "\u0085", "½",      "٣",      "कि", ";",  "’"};

TEST(UnicodeWords, AgreesWithIcuOnRandomText) {
  std::mt19937 random(1);
  for (int round = 0; round < 4000; ++round) {
    const std::string text = random_text(random, kWordParts, 14);
    std::string expected;
    for (const std::string& word : icu_words(text)) expected += word + kTokenEnd;
    ASSERT_EQ(run_pass_with<ByteScan>(unicode_pass(), text).made, expected)
        << ::testing::PrintToString(text);
  }
}

TEST(UnicodeWords, CutsChangeNothingInRandomText) {
  Segments parts = kWordParts;
  // U+FF9E is both a mark and a letter, so it makes a word of whatever precedes it.
  parts.insert(parts.end(), {"\uFF9E", "\uFF9E", "カ", "潮", ":", "\n", "\r", std::string(15, ' '),
                             repeated("\u0301", 7), repeated("word", 5)});
  std::mt19937 random(2);
  for (int round = 0; round < 3000 && !HasFailure(); ++round) {
    expect_short_cuts_and_cuts_change_nothing(random_text(random, parts, 16));
  }
}

TEST(UnicodeWords, TheShortCutForPlainTextChangesNothing) {
  Segments parts = {"é", "\uFF9E", "\u0301", "א", repeated("w", 40), std::string(20, ' ')};
  for (int times = 0; times < 6; ++times) {
    parts.insert(parts.end(), {"ж", "ḁ", "𐐀", "潮", "𠀀", "—", "😀", "\u2139", "\u02C2"});
  }
  parts.insert(parts.end(), {"’", "カ", "\u200D", "\u3000", "٣", "\u0085"});
  for (int code = 0; code < 0x80; ++code) parts.push_back(utf8_of(code));
  for (const char usual : repeated("aZ19_.,;:' \n", 12)) parts.emplace_back(1, usual);
  std::mt19937 random(5);
  for (int round = 0; round < 1000 && !HasFailure(); ++round) {
    expect_short_cuts_and_cuts_change_nothing(random_text(random, parts, 300));
  }
}

TEST(UnicodeWords, TheShortCutAgreesOnMarksAndOnEveryCharacterOfTwoBytes) {
  std::string each;
  for (char32_t code = 0x80; code < UnicodeTables::kTwoByteCodes; ++code) {
    each +=
        "so long a" + utf8_of(code) + "b and 1" + utf8_of(code) + "2 and " + utf8_of(code) + " ";
  }
  expect_short_cuts_and_cuts_change_nothing(each);
  const Segments parts = {
      "كتاب", "كَ",  "ب\u0651\u064E", "किताब", "слово", "a", "1", "،", ".", "_", " ", " ", " ",
      "\n",   "潮", "\u0301"};
  std::mt19937 random(6);
  for (int round = 0; round < 1000 && !HasFailure(); ++round) {
    expect_short_cuts_and_cuts_change_nothing(random_text(random, parts, 100));
  }
}

TEST(UnicodeWords, TextOfShortSegmentsAlwaysHasCuts) {
  for (const char* unit : {"潮", "a,", "a.1.", "1:", " ", "-", "a..", "😀", "ก่", "א'-", "\xFF"}) {
    const std::string text = repeated(unit, 100);
    EXPECT_LT(unicode_pass().next_cut<ByteScan>(text, 40, text.size()), 50U) << unit;
  }
}

TEST(FoldCase, AgreesWithIcuOnEveryPlaneWithLetters) {
  FoldCase pass;
  pass.tables = unicode_tables();
  std::string text = "\xFF\xC3";
  for (char32_t code = 0; code < 0x20000; ++code) {
    if (code < 0xD800 || code > 0xDFFF) text += utf8_of(code);
  }
  const std::string expected = icu_fold(text);
  EXPECT_TRUE(run_pass_with<WideScan>(pass, text).made == expected);
  EXPECT_TRUE(run_pass_with<ByteScan>(pass, text).made == expected);
}

TEST(FoldCase, NoCharacterGrowsMoreThanItsBound) {
  const UnicodeTables& tables = unicode_tables();
  for (char32_t code = 0; code < 0x20000; ++code) {
    if (const CaseFold* fold = tables.fold(code)) {
      ASSERT_LE(fold->size, CaseFold::kMaxGrowth * utf8_of(code).size());
    }
  }
}

}  // namespace
}  // namespace gpumr::testing
