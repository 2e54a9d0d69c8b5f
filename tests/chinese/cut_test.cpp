// What token_text.hpp promises of `is_cut`.
#include <gtest/gtest.h>

#include "gpumr/tests/chinese/support.hpp"

namespace gpumr::testing {
namespace {

template <class Segmenter>
void expect_cuts_change_nothing(const Segmenter& segmenter) {
  std::mt19937 random(2);
  const std::string text = awkward_lines(random, 5000);
  const std::string whole = cut(segmenter, text);
  for (const unsigned one_in : {1, 3}) {
    std::string pieces;
    for (std::size_t start = 0, at = 1; at <= text.size(); ++at) {
      const bool is_cut = Segmenter::is_cut(text, at);
      ASSERT_TRUE(is_cut || text[at - 1] != '\n');
      if (!is_cut || (random() % one_in != 0 && at < text.size())) continue;
      const std::string piece = text.substr(start, at - start);
      const std::string tokens = cut(segmenter, piece);
      ASSERT_EQ(cut(segmenter, piece + '\n'), tokens + '\n');
      pieces += tokens;
      start = at;
    }
    EXPECT_EQ(first_difference(pieces, whole), "");
  }
}

TEST(Cuts, ChangeNothingUnderIk) { expect_cuts_change_nothing(load_ik({})); }

TEST(Cuts, ChangeNothingUnderJieba) { expect_cuts_change_nothing(load_jieba({}, true)); }

template <class Segmenter>
std::string with_cuts_marked(std::string_view text) {
  std::string marked;
  for (std::size_t at = 1; at <= text.size(); ++at) {
    marked += text[at - 1];
    if (Segmenter::is_cut(text, at)) marked += '|';
  }
  return marked;
}

TEST(Cuts, FollowOrdinaryPunctuation) {
  EXPECT_EQ(with_cuts_marked<IkSegmenter>("你好，世界。1，0a-b😀"), "你好，|世界。|1，0a-b😀|");
  EXPECT_EQ(with_cuts_marked<JiebaSegmenter>("你好，世界。1，0a-b😀"), "你好，|世界。|1，|0a-b😀|");
}

TEST(Cuts, NeverFollowInvalidBytes) {
  EXPECT_EQ(with_cuts_marked<IkSegmenter>("\x80\x80\xFF\xE3\x80\n\xE3"),
            "\x80\x80\xFF\xE3\x80\n|\xE3");
  EXPECT_EQ(with_cuts_marked<JiebaSegmenter>("\x80 \x80\xF0\x9F\x98"), "\x80 |\x80\xF0\x9F\x98");
}

}  // namespace
}  // namespace gpumr::testing
