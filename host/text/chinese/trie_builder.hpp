// Builds a word trie, or adds to one.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gpumr/kernels/text/chinese/word_trie.hpp"

namespace gpumr::chinese {

struct TrieEntry {
  std::u16string word;  // not empty
  std::uint32_t value;
};

// A copy of `trie`, which may have no nodes, with these entries added. A word keeps its last value.
// The old words are not placed again, so adding a few is quick. Throws Error if they do not fit.
WordTrie with_entries(const WordTrie& trie, std::vector<TrieEntry> entries);

}  // namespace gpumr::chinese
