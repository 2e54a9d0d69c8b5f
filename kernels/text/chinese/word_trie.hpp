// A word list as a double-array trie over UTF-16 units.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/portable.hpp"
#include "gpumr/kernels/side_array.hpp"

namespace gpumr {

// Bounds the work at each position of a text, and lets 64 bits list the words that start there.
inline constexpr std::size_t kMaxWordCharacters = 64;

// A prefix of some word. Zero is no prefix, and has no children, so a walk needs no branch.
struct TrieNode {
  static constexpr std::uint32_t kFieldLimit = 1 << 24;

  std::uint64_t bits;

  GPUMR_HD static constexpr TrieNode of(std::uint16_t label, std::uint32_t value,
                                        std::uint32_t base) {
    return {label | std::uint64_t{value} << 16 | std::uint64_t{base} << 40};
  }
  // Of the prefix's last character.
  GPUMR_HD constexpr std::uint16_t label() const { return static_cast<std::uint16_t>(bits); }
  // Zero unless the prefix is a word.
  GPUMR_HD constexpr std::uint32_t value() const { return bits >> 16 & (kFieldLimit - 1); }
  // Each child lies at this plus its label. No two nodes share one; a leaf's is zero.
  GPUMR_HD constexpr std::uint32_t base() const { return bits >> 40; }
  GPUMR_HD constexpr TrieNode if_label(std::uint16_t wanted) const {
    return {bits & -static_cast<std::uint64_t>(label() == wanted)};
  }
  GPUMR_HD constexpr explicit operator bool() const { return bits != 0; }
};

// Small enough to stay in registers while a loop writes text.
struct TrieView {
  const std::uint16_t* labels;
  const TrieNode* nodes;
  TrieNode root;

  GPUMR_HD GPUMR_INLINE TrieNode child(TrieNode parent, std::uint16_t label) const {
    return nodes[parent.base() + label].if_label(label);
  }
};

struct WordTrie {
  static constexpr std::size_t kUnits = 0x10000;

  SideArray<std::uint16_t> labels;  // by unit: commonest first, and zero if in no word
  SideArray<TrieNode> nodes;
  TrieNode root{};

  GPUMR_HD TrieView view() const { return {labels.data(), nodes.data(), root}; }
};

// Looks up every two adjacent characters as a text is read. No branch waits for these loads, so
// their cache misses overlap, and few walks go on from the pair.
class PairFinder {
 public:
  // The node of the previous character followed by this one.
  GPUMR_HD GPUMR_INLINE TrieNode next(const TrieView& trie, std::uint16_t label) {
    const TrieNode pair = trie.child(single_, label);
    single_ = trie.child(trie.root, label);
    return pair;
  }

 private:
  TrieNode single_{};
};

}  // namespace gpumr
