// Expected tokens here are what jieba 0.42.1 gives.
#include <gtest/gtest.h>

#include "gpumr/tests/chinese/support.hpp"

namespace gpumr::testing {
namespace {

TEST(Jieba, TheHmmFindsWordsThatTheListLacks) {
  EXPECT_EQ(cut(load_jieba({}, true), "他来到了网易杭研大厦"), "他 来到 了 网易 杭研 大厦 ");
  EXPECT_EQ(cut(load_jieba({}, false), "他来到了网易杭研大厦"), "他 来到 了 网易 杭 研 大厦 ");
}

TEST(Jieba, KeepsTokensWithALetterOrDigit) {
  EXPECT_EQ(cut(load_jieba({}, true), "C++ v1.5%--x\r①○℃é😀𠀀\n"), "C++ v1.5% x \n① é 𠀀 \n");
  EXPECT_EQ(cut(load_jieba({}, false), "v1.5%"), "v1 5 ");
}

TEST(Jieba, AUserWordNeedsNoFrequency) {
  const WordLists lists{.user_dict = WordList{"user", "来到了\n"}};
  EXPECT_EQ(cut(load_jieba(lists, true), "他来到了网易"), "他 来到了 网易 ");
}

TEST(Jieba, FrequencyZeroBansAWordFromTheListAndTheHmm) {
  const WordLists lists{.user_dict = WordList{"user", "杭研 0\n大厦 0\n"}};
  EXPECT_EQ(cut(load_jieba(lists, true), "网易杭研，大厦"), "网易 杭 研 大 厦 ");
}

TEST(Jieba, CutsTwoMillionOfOneCharacter) {
  const WordLists lists{.dict = WordList{"words", "哈哈 9\n哈 1\n"}};
  const std::string text = repeated("哈", 2'000'000);
  EXPECT_EQ(first_difference(cut(load_jieba(lists, true), text), repeated("哈哈 ", 1'000'000)), "");
}

}  // namespace
}  // namespace gpumr::testing
