// Word lists in the form that each segmenter searches.
#pragma once

#include <cstdint>
#include <span>

#include "gpumr/host/text/chinese/word_list.hpp"
#include "gpumr/kernels/text/chinese/jieba_hmm.hpp"
#include "gpumr/kernels/text/chinese/word_trie.hpp"

namespace gpumr::chinese {

struct JiebaDictionary {
  WordTrie words;
  SideArray<std::uint64_t> frequencies;  // by a word's value; the first is 0
  std::uint64_t total = 0;               // of every entry, repeats included
};

// Each word in lower case, with the value 1.
WordTrie with_ik_words(const WordTrie& trie, std::span<const WordEntry> entries);

// An entry with no frequency has 1.
JiebaDictionary with_jieba_words(const JiebaDictionary& dictionary,
                                 std::span<const WordEntry> entries);

// What the build compiles from jieba's data.
struct BuiltInData {
  JiebaDictionary jieba;
  jieba::Hmm hmm;
  WordTrie ik_words;
  WordTrie ik_units;

  // Visits each array and value in the order in which they are stored.
  template <class Visit>
  void each_field(Visit&& visit) {
    for (WordTrie* trie : {&jieba.words, &ik_words, &ik_units}) {
      visit(trie->labels);
      visit(trie->nodes);
      visit(trie->root);
    }
    visit(jieba.frequencies);
    visit(jieba.total);
    visit(hmm.emissions);
    for (auto* row :
         {&hmm.start, &hmm.from_begin, &hmm.from_middle, &hmm.from_end, &hmm.from_single})
      visit(*row);
  }

  // Each stored item starts at a multiple of this. An array is two items: its size, its elements.
  static constexpr std::size_t stored_bytes(std::size_t bytes) { return (bytes + 63) / 64 * 64; }
};

// Points into the program's read-only data.
BuiltInData built_in_data();

}  // namespace gpumr::chinese
