#include <gtest/gtest.h>

#include <algorithm>

#include "gpumr/tests/chinese/plain_ik.hpp"
#include "gpumr/tests/chinese/support.hpp"

namespace gpumr::testing {
namespace {

IkSegmenter ik_with(const std::string& words, const std::string& units = "") {
  return load_ik({.dict = WordList{"words", words}, .quantifiers = WordList{"units", units}});
}

TEST(Ik, CutsWithTheBuiltInLists) {
  const IkSegmenter ik = load_ik({});
  EXPECT_EQ(cut(ik, "两国人民，中美关系。\r2001年\n"), "两国人民 中美关系 \n2001年 \n");
  EXPECT_EQ(cut(ik, "C++ Ａb end. é😀"), "c++ Ab end. ");
  EXPECT_EQ(cut(ik, ""), "");
}

TEST(Ik, NumeralsThatAreAWordJoinANumberOnlyAtTheEndOfAPiece) {
  const IkSegmenter ik = ik_with("千万", "元\n人");
  EXPECT_EQ(cut(ik, "5千万"), "5千万 ");
  EXPECT_EQ(cut(ik, "5千万。"), "5 千万 ");
  EXPECT_EQ(cut(ik, "20亿人人"), "20亿人 人 ");
  EXPECT_EQ(cut(ik, "1,000元"), "1,000 元 ");
}

TEST(Ik, LettersInNoChosenCandidateAreLost) { EXPECT_EQ(cut(ik_with("A股"), "ta股"), "a股 "); }

TEST(Ik, UserWordsAddToTheList) {
  EXPECT_EQ(cut(load_ik({}), "鑫龘GPU"), "鑫 龘 gpu ");
  EXPECT_EQ(cut(load_ik({.user_dict = WordList{"user", "鑫龘GPU"}}), "鑫龘GPU中国"),
            "鑫龘gpu 中国 ");
}

TEST(Ik, AgreesWithThePlainAlgorithmOnRandomLists) {
  std::mt19937 random(1);
  const std::vector<std::vector<std::string>> alphabets{
      {"甲", "乙", "丙"},
      {"一", "十", "年", "米", "1"},
      {"一", "年", "1", "2", ",", ".", "a", "-"},
      {"万", "元", "の", "1", "Ａ", "A", "，", "５", " ", "。"}};
  for (int round = 0; round < 120; ++round) {
    const auto& alphabet = alphabets[round % alphabets.size()];
    const auto lines = [&](unsigned count, unsigned longest, bool blanks) {
      std::string text;
      while (count > 0) {
        const std::string line = random_mix(random, alphabet, longest);
        // A list is refused for a comma after a Chinese character.
        const auto is_refused = [](char a, char b) { return (a & 0x80) != 0 && b == ','; };
        if (!blanks && line.find(' ') != std::string::npos) continue;
        if (!blanks && std::ranges::adjacent_find(line, is_refused) != line.end()) continue;
        text += line + '\n';
        --count;
      }
      return text;
    };
    const std::string words = lines(1 + random() % 40, 2 + random() % 4, false);
    const std::string units = lines(random() % 8, 3, false);
    const std::string text = lines(100, 14, true) + lines(2, 128, true) + awkward_lines(random, 20);
    ASSERT_EQ(first_difference(cut(ik_with(words, units), text), PlainIk(words, units).cut(text)),
              "")
        << "round " << round;
  }
}

TEST(Ik, AgreesWithThePlainAlgorithmUpToTheClusterLimit) {
  // Products of lengths wrap here, and runs are longer than any word.
  const std::string words = "哈\n哈哈\n哈哈哈\na哈\n哈1\n" + repeated("嘿", 64) + "\n嘿哈\n";
  std::string text;
  for (const std::size_t size : {61, 62, 63, 64, 65, 85, 86, 100, 125, 126}) {
    text += repeated("哈", size + 2) + ' ' + repeated("a", size) + "哈哈 哈" + repeated("1", size) +
            "元 " + repeated("嘿", size) + "哈哈 " + repeated("一", 3 * size) + "元 " +
            repeated("7", 3 * size) + "万元\n";
  }
  EXPECT_EQ(first_difference(cut(ik_with(words, "元"), text), PlainIk(words, "元\n").cut(text)),
            "");
}

TEST(Ik, CutsAClusterEvery128Characters) {
  const std::string cluster = repeated("哈", 128);
  const std::string expected = repeated(PlainIk("哈哈哈\n", "").cut(cluster), 15'625);
  EXPECT_EQ(first_difference(cut(ik_with("哈哈哈"), repeated(cluster, 15'625)), expected), "");
}

TEST(Ik, LongRunsStayWhole) {
  const IkSegmenter ik = ik_with("a股\n股a");
  for (const std::string& run : {repeated("a", 5000), repeated("a1-", 5000), repeated("十", 5000),
                                 repeated("1,", 5000) + "1"})
    EXPECT_EQ(cut(ik, "股。" + run + "股"), "股 " + run + " 股 ");
  EXPECT_EQ(cut(ik, "股" + repeated("a", 300)), "股 " + repeated("a", 300) + " ");
  EXPECT_EQ(cut(ik, "1,0" + repeated("a", 300)), "1 0" + repeated("a", 300) + " ");
}

TEST(Ik, PiecesOfAnyLengthLoseAndRepeatNothing) {
  EXPECT_EQ(cut(ik_with("中国"), repeated("中国人", 5000)), repeated("中国 人 ", 5000));
}

}  // namespace
}  // namespace gpumr::testing
