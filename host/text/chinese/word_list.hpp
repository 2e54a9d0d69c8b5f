// Word lists in IK's format (a word a line) and in jieba's (WORD [FREQUENCY] [TAG]).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpumr {

struct WordList {
  std::string name;  // for messages
  std::string text;  // the file's bytes
};

namespace chinese {

inline constexpr std::uint64_t kMaxFrequency = 1'000'000'000'000;

struct WordEntry {
  std::u16string word;
  std::optional<std::uint64_t> frequency;
  std::string_view tag;  // points into the list
};

// In the list's order. Throws Error, naming the list and the line.
std::vector<WordEntry> parse_word_list(const WordList& list);

}  // namespace chinese
}  // namespace gpumr
