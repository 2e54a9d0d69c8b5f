#include <gtest/gtest.h>

#include "gpumr/host/text/wide_scan.hpp"
#include "gpumr/kernels/limits.hpp"
#include "gpumr/tests/text/reference.hpp"

namespace gpumr::testing {
namespace {

template <class Scan>
std::size_t valid_bytes(const std::string& text) {
  const std::string padded = text + std::string(kPaddingBytes, '\x80');
  return Scan::find_invalid_utf8(padded.data(), padded.data() + text.size()) - padded.data();
}

void expect_same_verdict_as_icu(const std::string& text) {
  const std::size_t expected = icu_valid_bytes(text);
  ASSERT_EQ(valid_bytes<WideScan>(text), expected) << ::testing::PrintToString(text);
  ASSERT_EQ(valid_bytes<ByteScan>(text), expected) << ::testing::PrintToString(text);
}

TEST(Utf8, EveryKindOfSequenceIsJudgedAsByIcuAtEveryPlaceInAStep) {
  const std::string edges =
      "\x7F\x80\x8F\x90\x9F\xA0\xBF\xC0\xC1\xC2\xDF\xE0\xE1\xED\xEF\xF0\xF1\xF4\xF5\xFF";
  std::size_t place = 0;
  for (const char lead : edges) {
    for (const char second : edges) {
      for (const char* rest : {"", "\x80", "\xBF\xBF", "\x80\x80\x80", "\x80\xC2\x80"}) {
        for (const std::size_t after : {0, 130}) {
          const std::string before = repeated("é", place % 3) + std::string(place % 199, 'a');
          expect_same_verdict_as_icu(before + lead + second + rest + std::string(after, 'a'));
          ++place;
        }
      }
    }
  }
}

TEST(Utf8, OneDamagedByteInLongTextIsFound) {
  const std::string text = repeated("a潮é😀", 14) + std::string(140, 'x') + repeated("😀", 20);
  expect_same_verdict_as_icu(text);
  for (std::size_t at = 0; at < text.size(); ++at) {
    expect_same_verdict_as_icu(text.substr(0, at));
    for (const char damage : {'a', '\x80', '\xC3', '\xE6', '\xF0'}) {
      expect_same_verdict_as_icu(std::string(text).replace(at, 1, 1, damage));
    }
  }
}

}  // namespace
}  // namespace gpumr::testing
