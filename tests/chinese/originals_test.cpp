// Comparisons with IKAnalyzer's recorded output, and with jieba's, recorded and live.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <sstream>

#include "gpumr/tests/chinese/support.hpp"
#include "gpumr/tests/support/scratch.hpp"

namespace gpumr::testing {
namespace {

class Recorded : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(folder_)) GTEST_SKIP() << "no recorded output in " << folder_;
  }

  std::string recorded(const std::string& name) const { return read_file(folder_ / name); }

  std::string tokens_of(const std::string& text) const {
    if (GetParam().starts_with("jieba")) return cut(load_jieba({}, GetParam() == "jieba"), text);
    WordLists lists{.quantifiers = WordList{"units", recorded("quantifier.dic")}};
    if (GetParam() == "ik") lists.dict = WordList{"words", recorded("main2012.dic")};
    return cut(load_ik(lists), text);
  }

 private:
  std::filesystem::path folder_ = source_dir() / "../shared/chinese";
};

TEST_P(Recorded, TokensOfTrickyLines) {
  std::string expected;
  std::istringstream lines(recorded("tricky." + GetParam() + ".tokens"));
  for (std::string line; std::getline(lines, line);)
    expected += line + (line.empty() ? "\n" : " \n");
  EXPECT_EQ(first_difference(tokens_of(recorded("tricky.txt")), expected), "");
}

TEST_P(Recorded, CountsOfFortunes) {
  const char* path = "/usr/share/games/fortunes/chinese";
  if (!std::filesystem::exists(path)) GTEST_SKIP() << "the package fortunes-zh is not installed";
  std::map<std::string, int> counts;
  std::istringstream tokens(tokens_of(read_file(path)));
  for (std::string token; tokens >> token;) ++counts[token];
  std::string table;
  for (const auto& [token, count] : counts) table += token + '\t' + std::to_string(count) + '\n';
  EXPECT_EQ(first_difference(table, recorded("fortunes." + GetParam() + ".tsv")), "");
}

INSTANTIATE_TEST_SUITE_P(Originals, Recorded,
                         ::testing::Values("ik", "ik-jiebadict", "jieba", "jieba-nohmm"));

void expect_same_as_jieba(const WordLists& lists, const std::string& text) {
  if (std::string_view(GPUMR_PYTHON).empty()) GTEST_SKIP() << "no Python to run jieba";
  const Scratch scratch;
  scratch.write("text", text);
  scratch.write("user", lists.user_dict->text);
  if (lists.dict) scratch.write("dict", lists.dict->text);
  const std::string command =
      fmt::format("'{}' -B -W ignore '{}/tests/chinese/real_jieba.py' '{}' '{}'", GPUMR_PYTHON,
                  source_dir().string(), GPUMR_JIEBA_DIR, scratch.path().string());
  ASSERT_EQ(std::system(command.c_str()), 0);  // NOLINT(bugprone-command-processor)
  EXPECT_EQ(first_difference(cut(load_jieba(lists, true), text), read_file(scratch / "hmm")), "");
  EXPECT_EQ(first_difference(cut(load_jieba(lists, false), text), read_file(scratch / "no-hmm")),
            "");
}

std::string random_user_list(std::mt19937& random, const std::vector<std::string>& parts,
                             int size) {
  const std::vector<std::string> endings{"", "", "", " nz", " 0", " 3", " 40 n"};
  std::string list;
  while (size-- > 0) list += random_mix(random, parts, 4) + random_mix(random, endings, 1) + '\n';
  return list;
}

TEST(RealJieba, AgreesOnAwkwardTextWithUserWords) {
  std::mt19937 random(4);
  const std::vector<std::string> parts{"中国", "人民", "的", "了", "在", "杭", "研", "龘",
                                       "一",   "个",   "A",  "4",  "+",  "é",  "𠀀"};
  std::string text =
      awkward_lines(random, 3000) + repeated("哈", 1000) + repeated("丄", 100) + '\n';
  for (int line = 0; line < 1000; ++line) text += random_mix(random, parts, 12) + '\n';
  expect_same_as_jieba({.user_dict = WordList{"user", random_user_list(random, parts, 300)}}, text);
}

// With a small total, every suggested frequency shows in the routes.
TEST(RealJieba, AgreesOnASmallListFullOfTies) {
  std::mt19937 random(5);
  const std::vector<std::string> parts{"大", "小", "人", "的", "杭", "丄", "a", "1", "."};
  std::string words, text;
  for (int line = 0; line < 60; ++line)
    words += random_mix(random, parts, 3) + ' ' + std::to_string(random() % 4 * 50) + '\n';
  for (int line = 0; line < 3000; ++line) text += random_mix(random, parts, 20) + '\n';
  expect_same_as_jieba(
      {WordList{"words", words}, WordList{"user", random_user_list(random, parts, 150)}}, text);
}

}  // namespace
}  // namespace gpumr::testing
