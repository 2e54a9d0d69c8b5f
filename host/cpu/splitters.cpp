#include "gpumr/host/cpu/splitters.hpp"

#include <algorithm>
#include <array>

#include "gpumr/host/cpu/key_sorter.hpp"

namespace gpumr::cpu {
namespace {

// Seven bytes, then how many the key has left, up to 8. Digits order as their keys do.
GPUMR_INLINE std::uint64_t digit_of(Text key, std::size_t depth) {
  return (bytes_at(key, depth) & ~std::uint64_t{0xFF}) |
         std::min<std::size_t>(key.size() - depth, 8);
}

// For each wanted digit, the first of `digits` that is not below it.
template <std::size_t kCount>
GPUMR_INLINE std::array<std::size_t, kCount> lower_bounds(
    std::span<const std::uint64_t> digits, const std::array<std::uint64_t, kCount>& wanted) {
  std::array<std::size_t, kCount> low{};
  for (std::size_t size = digits.size(); size > 1; size -= size / 2) {
    const std::size_t half = size / 2;
#pragma GCC unroll 16
    for (std::size_t at = 0; at < kCount; ++at) {
      low[at] += half & -static_cast<std::size_t>(digits[low[at] + half - 1] < wanted[at]);
    }
  }
  return low;
}

}  // namespace

Splitters::Splitters(Run splitters) : keys_(std::move(splitters)) {
  if (keys_.size() == 0) return;
  add_node(0, static_cast<std::uint32_t>(keys_.size()));
  // NOLINTNEXTLINE(modernize-loop-convert): it grows
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    for (std::size_t at = 0; at + 1 < nodes_[node].branches.size(); ++at) {
      const std::uint32_t begin = nodes_[node].branches[at].first;
      const std::uint32_t end = nodes_[node].branches[at + 1].first;
      if (end - begin == 1) continue;
      nodes_[node].branches[at].child = static_cast<std::uint32_t>(nodes_.size());
      add_node(begin, end);
    }
  }
}

void Splitters::add_node(std::uint32_t begin, std::uint32_t end) {
  const RunView keys = keys_.view();
  Node node{keys.key(begin).substr(0, shared_prefix(keys.key(begin), keys.key(end - 1)))};
  for (std::uint32_t at = begin; at < end; ++at) {
    const std::uint64_t digit = digit_of(keys.key(at), node.shared.size());
    if (at > begin && digit == node.digits.back()) continue;
    node.digits.push_back(digit);
    node.branches.push_back({at, kNoChild});
  }
  node.digits.push_back(~std::uint64_t{0});
  node.branches.push_back({end, kNoChild});
  nodes_.push_back(std::move(node));
}

// `key` agrees with the node's splitters up to `depth`.
std::uint32_t Splitters::find_from(const Node* node, std::size_t depth, Text key) const {
  for (;;) {
    const Text shared = node->shared;
    depth += shared_prefix(key.substr(depth), shared.substr(depth));
    if (depth < shared.size()) {
      const bool below = depth == key.size() || key.byte(depth) < shared.byte(depth);
      return below ? node->branches.front().first : node->branches.back().first;
    }
    const std::uint64_t digit = digit_of(key, depth);
    const std::size_t at = lower_bounds<1>(node->digits, {digit})[0];
    const Branch branch = node->branches[at];
    if (node->digits[at] != digit) return branch.first;
    if (branch.child == kNoChild) {
      return branch.first + static_cast<std::uint32_t>(!(key < keys_.view().key(branch.first)));
    }
    node = &nodes_[branch.child];
  }
}

void Splitters::find(const Text* keys, std::uint32_t* buckets) const {
  if (nodes_.empty()) {
    std::fill_n(buckets, kBatch, 0);
    return;
  }
  const Node& root = nodes_.front();
  const std::size_t depth = root.shared.size();
  std::array<std::uint64_t, kBatch> digits;
  for (std::size_t at = 0; at < kBatch; ++at) {
    digits[at] = digit_of(keys[at], std::min(depth, keys[at].size()));
  }
  const auto places = lower_bounds(root.digits, digits);
  for (std::size_t at = 0; at < kBatch; ++at) {
    const Branch branch = root.branches[places[at]];
    const bool tied = root.digits[places[at]] == digits[at];
    if (shared_prefix(keys[at], root.shared) < depth || (tied && branch.child == kNoChild)) {
      buckets[at] = find_from(&root, 0, keys[at]);
    } else {
      buckets[at] = tied ? find_from(&nodes_[branch.child], depth, keys[at]) : branch.first;
    }
  }
}

}  // namespace gpumr::cpu
