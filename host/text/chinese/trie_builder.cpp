#include "gpumr/host/text/chinese/trie_builder.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <deque>
#include <functional>
#include <span>
#include <tuple>
#include <utility>

#include "gpumr/host/base/error.hpp"

namespace gpumr::chinese {
namespace {

class BitSet {
 public:
  void set(std::size_t at) {
    if (words_.size() < at / 64 + 2) words_.resize(at / 64 + 2);
    words_[at / 64] |= std::uint64_t{1} << at % 64;
  }
  void clear(std::size_t at) { words_[at / 64] &= ~(std::uint64_t{1} << at % 64); }
  // The 64 bits from `at`. The last word is always empty.
  std::uint64_t window(std::size_t at) const {
    if (at / 64 + 1 >= words_.size()) return 0;
    return words_[at / 64] >> at % 64 | words_[at / 64 + 1] << 1 << (63 - at % 64);
  }

 private:
  std::vector<std::uint64_t> words_;
};

// Gives each new character a label, and respells the entries in labels. Common characters get small
// labels, which keeps a node's children close together. Returns the largest label.
std::uint16_t assign_labels(std::vector<std::uint16_t>& labels, std::vector<TrieEntry>& entries) {
  std::vector<std::size_t> uses(WordTrie::kUnits);
  std::vector<char16_t> fresh;
  for (const TrieEntry& entry : entries) {
    for (const char16_t unit : entry.word) {
      if (uses[unit]++ == 0 && labels[unit] == 0) fresh.push_back(unit);
    }
  }
  std::ranges::sort(fresh, std::greater{},
                    [&](char16_t unit) { return std::pair(uses[unit], unit); });
  std::uint16_t last = std::ranges::max(labels);
  for (const char16_t unit : fresh) labels[unit] = ++last;
  for (TrieEntry& entry : entries) {
    for (char16_t& unit : entry.word) unit = labels[unit];
  }
  return last;
}

// Repeats of a word stay in order.
void sort_by_word(std::vector<TrieEntry>& entries) {
  std::vector<std::uint32_t> values(entries.size());
  for (std::uint32_t at = 0; at < entries.size(); ++at)
    values[at] = std::exchange(entries[at].value, at);
  std::ranges::sort(entries, {},
                    [](const TrieEntry& entry) { return std::tie(entry.word, entry.value); });
  for (TrieEntry& entry : entries) entry.value = values[entry.value];
}

class Builder {
 public:
  explicit Builder(const WordTrie& trie)
      : nodes_(trie.nodes.begin(), trie.nodes.end()),
        first_child_(nodes_.size()),
        next_sibling_(nodes_.size()) {
    for (std::uint32_t slot = 0; slot < nodes_.size(); ++slot) {
      if (!nodes_[slot]) continue;
      const std::uint32_t base = slot - nodes_[slot].label();
      next_sibling_[slot] = std::exchange(first_child_[base], slot);
      slots_.set(slot);
      take_base(base);
    }
    // The root waits in the one slot that no child can have.
    nodes_.resize(std::max<std::size_t>(nodes_.size(), 1));
    nodes_[0] = trie.root;
  }

  // Breadth first: the wide nodes come early, and the many narrow ones fill the gaps between them.
  void add(std::span<const TrieEntry> sorted) {
    if (!sorted.empty()) pending_.push_back({sorted, 0, 0});
    for (; !pending_.empty(); pending_.pop_front()) add_children(pending_.front());
  }

  WordTrie finish(std::vector<std::uint16_t> labels, std::uint16_t last_label) && {
    const TrieNode root = std::exchange(nodes_[0], {});
    nodes_.resize(std::size_t{last_base_} + last_label + 1);
    return {std::move(labels), std::move(nodes_), root};
  }

 private:
  // A node, and the entries that go on past it.
  struct Prefix {
    std::span<const TrieEntry> entries;
    std::uint32_t slot;
    std::uint32_t length;
  };

  void add_children(const Prefix& prefix) {
    labels_.clear();
    for (const TrieEntry& entry : prefix.entries) {
      const std::uint16_t label = entry.word[prefix.length];
      if (labels_.empty() || labels_.back() != label) labels_.push_back(label);
    }
    const TrieNode parent = nodes_[prefix.slot];
    const std::uint32_t base = make_room(parent.base());
    nodes_[prefix.slot] = TrieNode::of(parent.label(), parent.value(), base);

    for (auto entry = prefix.entries.begin(), end = prefix.entries.end(); entry != end;) {
      const std::uint16_t label = entry->word[prefix.length];
      const auto below = [&] { return entry != end && entry->word[prefix.length] == label; };
      const std::uint32_t slot = base + label;
      const TrieNode old = node(slot);
      std::uint32_t value = old.value();
      for (; below() && entry->word.size() == prefix.length + 1; ++entry) value = entry->value;
      put(slot, TrieNode::of(label, value, old.base()));
      const auto first = entry;
      while (below()) ++entry;
      if (entry != first) pending_.push_back({{first, entry}, slot, prefix.length + 1});
    }
  }

  // Returns a base with room for `labels_`, moving the old children there if it is a new one.
  std::uint32_t make_room(std::uint32_t old_base) {
    const auto fits = [&](std::uint16_t label) {
      const TrieNode there = node(old_base + label);
      return !there || there.label() == label;
    };
    if (old_base != 0 && std::ranges::all_of(labels_, fits)) return old_base;
    const std::uint32_t first = old_base != 0 ? first_child_[old_base] : 0;
    for (std::uint32_t slot = first; slot != 0; slot = next_sibling_[slot])
      labels_.push_back(slot - old_base);
    const std::uint32_t base = find_base();
    for (std::uint32_t slot = first; slot != 0; slot = next_sibling_[slot]) {
      put(slot - old_base + base, std::exchange(nodes_[slot], {}));
      slots_.clear(slot);
    }
    return base;
  }

  // First fit, 64 bases at a time. It starts where the last node of about this width went, which
  // keeps the whole build linear.
  std::uint32_t find_base() {
    const std::uint32_t lowest = std::ranges::min(labels_);
    std::uint32_t& cursor = cursors_[std::bit_width(labels_.size() * labels_.size())];
    for (std::uint32_t base = std::max(cursor, lowest + 1) - lowest;; base += 64) {
      std::uint64_t free = ~bases_.window(base);
      for (auto label = labels_.begin(); free != 0 && label != labels_.end(); ++label)
        free &= ~slots_.window(base + *label);
      if (free == 0) continue;
      cursor = base + lowest;
      base += std::countr_zero(free);
      if (base >= TrieNode::kFieldLimit)
        throw Error("the word lists are too large to index; use fewer than 5 million words");
      take_base(base);
      return base;
    }
  }

  void take_base(std::uint32_t base) {
    bases_.set(base);
    last_base_ = std::max(last_base_, base);
  }
  TrieNode node(std::uint32_t slot) const {
    return slot < nodes_.size() ? nodes_[slot] : TrieNode{};
  }
  void put(std::uint32_t slot, TrieNode node) {
    if (slot >= nodes_.size()) nodes_.resize(slot + 1);
    nodes_[slot] = node;
    slots_.set(slot);
  }

  std::vector<TrieNode> nodes_;
  // The slots of the old trie's children: the first by base, the next by slot.
  std::vector<std::uint32_t> first_child_;
  std::vector<std::uint32_t> next_sibling_;
  BitSet slots_;
  BitSet bases_;
  std::uint32_t last_base_ = 0;
  std::array<std::uint32_t, 64> cursors_{};
  std::deque<Prefix> pending_;
  std::vector<std::uint16_t> labels_;  // of the children being added
};

}  // namespace

WordTrie with_entries(const WordTrie& trie, std::vector<TrieEntry> entries) {
  std::vector<std::uint16_t> labels(trie.labels.begin(), trie.labels.end());
  labels.resize(WordTrie::kUnits);
  const std::uint16_t last_label = assign_labels(labels, entries);
  sort_by_word(entries);
  Builder builder(trie);
  builder.add(entries);
  return std::move(builder).finish(std::move(labels), last_label);
}

}  // namespace gpumr::chinese
