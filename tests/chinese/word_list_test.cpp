#include <gmock/gmock.h>

#include <map>

#include "gpumr/host/text/chinese/trie_builder.hpp"
#include "gpumr/tests/chinese/support.hpp"
#include "gpumr/tests/support/scratch.hpp"

namespace gpumr::testing {
namespace {

using ::testing::StartsWith;

std::string list_error(const std::string& text) {
  return error_of([&] { load_jieba({.dict = WordList{"my.dic", text}}, true); });
}

TEST(WordList, LoadsHoweverItWasSaved) {
  for (const char* text :
       {"甲乙\n丙丁\n", "\uFEFF甲乙\r\n\r\n  丙丁 \t", "甲乙\r丙丁\r", "甲乙 5 n\n丙丁 7\n",
        "\uFEFF甲乙\t5\tn\r\n\uFEFF丙丁 nz\r\n", "甲乙　5\n丙丁　\nNew York 3 ns\n"}) {
    const WordLists lists{.dict = WordList{"words", text}};
    EXPECT_EQ(cut(load_ik(lists), "甲乙丙丁中国"), "甲乙 丙丁 中 国 ") << text;
    EXPECT_EQ(cut(load_jieba(lists, false), "甲乙丙丁中国"), "甲乙 丙丁 中 国 ") << text;
  }
}

TEST(WordList, OtherEncodingsAreRefused) {
  EXPECT_THAT(list_error("a\r\n\r\n\xD6\xD0\xB9\xFA\r\n"), StartsWith("my.dic: line 3: not UTF-8"));
  EXPECT_THAT(list_error({"a\0\n\0", 4}), StartsWith("my.dic: line 1: not UTF-8"));
  EXPECT_THAT(list_error("\xE4\xB8"), StartsWith("my.dic: line 1: not UTF-8"));
}

TEST(WordList, BadFrequenciesAreRefused) {
  for (const std::string bad : {"-3", "1.5", "12x", "１２", "many", "1000000000001"}) {
    EXPECT_THAT(list_error("甲 1\n乙 " + bad + " n\n"),
                StartsWith("my.dic: line 2: the frequency '" + bad + "' is not a whole number"));
  }
}

TEST(WordList, OnlyTheMainListMustHoldWords) {
  EXPECT_THAT(list_error("\n"), StartsWith("my.dic: holds no words"));
  for (const char* row : {"云原生,3,n", "云原生;3", "云原生, 3"})
    EXPECT_THAT(list_error(row), StartsWith("my.dic: line 1: write WORD [FREQUENCY] [TAG] with"));
  EXPECT_THAT(list_error("甲 0\n"), StartsWith("my.dic: every frequency is 0"));
  const WordLists empty{.user_dict = WordList{}, .quantifiers = WordList{}};
  EXPECT_EQ(cut(load_ik(empty), "中国7年"), "中国 7 年 ");
  EXPECT_EQ(cut(load_jieba(empty, true), "中国7年"), "中国 7 年 ");
}

TEST(WordList, AWordHasAtMost64Characters) {
  const std::string longest = repeated("龘", 64);
  const WordLists lists{.user_dict = WordList{"user", longest}};
  EXPECT_EQ(cut(load_ik(lists), longest + "的"), longest + " 的 ");
  EXPECT_EQ(cut(load_jieba(lists, true), longest + "的"), longest + " 的 ");
  EXPECT_THAT(list_error(longest + "龘"), ::testing::HasSubstr("over the limit of 64 characters"));
}

TEST(WordTrie, HoldsExactlyWhatWasAddedInAnyNumberOfSteps) {
  std::mt19937 random(3);
  for (const unsigned units : {2, 40, 60'000}) {
    const auto random_word = [&] {
      std::u16string word(1 + random() % 4, 0);
      for (char16_t& unit : word) unit = 1 + random() % (1 + random() % units);
      return word;
    };
    WordTrie trie;
    std::map<std::u16string, std::uint32_t> expected;
    for (const unsigned count : {0, 2000, 1, 500, 2000}) {
      std::vector<chinese::TrieEntry> entries(count);
      for (auto& [word, value] : entries) expected[word = random_word()] = value = random() % 9;
      trie = chinese::with_entries(trie, entries);
      for (int absent = 0; absent < 500; ++absent) expected.emplace(random_word(), 0);
      for (const auto& [word, value] : expected) {
        TrieNode node = trie.root;
        for (const char16_t unit : word) node = trie.view().child(node, trie.labels[unit]);
        ASSERT_EQ(node.value(), value);
      }
    }
  }
}

}  // namespace
}  // namespace gpumr::testing
