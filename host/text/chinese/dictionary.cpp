#include "gpumr/host/text/chinese/dictionary.hpp"

#include <unordered_map>

#include "gpumr/host/base/error.hpp"
#include "gpumr/host/text/chinese/trie_builder.hpp"

namespace gpumr::chinese {

WordTrie with_ik_words(const WordTrie& trie, std::span<const WordEntry> entries) {
  std::vector<TrieEntry> words;
  words.reserve(entries.size());
  for (const WordEntry& entry : entries) {
    words.push_back({entry.word, 1});
    for (char16_t& unit : words.back().word) {
      if (is_letter(unit)) unit |= 0x20;
    }
  }
  return with_entries(trie, std::move(words));
}

JiebaDictionary with_jieba_words(const JiebaDictionary& dictionary,
                                 std::span<const WordEntry> entries) {
  std::vector<std::uint64_t> frequencies(dictionary.frequencies.begin(),
                                         dictionary.frequencies.end());
  if (frequencies.empty()) frequencies.push_back(0);
  // Words share a value where they can, so that the table of weights stays in cache.
  std::unordered_map<std::uint64_t, std::uint32_t> values{{0, 0}};
  std::uint64_t total = dictionary.total;
  std::vector<TrieEntry> words;
  words.reserve(entries.size());
  for (const WordEntry& entry : entries) {
    const std::uint64_t frequency = entry.frequency.value_or(1);
    const auto [value, fresh] = values.try_emplace(frequency, frequencies.size());
    if (fresh) frequencies.push_back(frequency);
    if (__builtin_add_overflow(total, frequency, &total) || value->second >= TrieNode::kFieldLimit)
      throw Error("the word lists hold too many frequencies; use fewer than 5 million entries");
    words.push_back({entry.word, value->second});
  }
  return {with_entries(dictionary.words, std::move(words)), std::move(frequencies), total};
}

}  // namespace gpumr::chinese
