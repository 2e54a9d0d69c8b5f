// Brings into a core's cache the nodes that a segmenter is about to visit.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/bytes.hpp"
#include "gpumr/kernels/text/chinese/characters.hpp"
#include "gpumr/kernels/text/chinese/word_trie.hpp"

namespace gpumr::chinese {

// The nodes for two and three CJK characters are too many to stay in cache, and a clause is too
// short to overlap their misses. On a GPU this does nothing: other threads fill the wait.
class TriePrefetcher {
 public:
  GPUMR_HD explicit TriePrefetcher(Text text) : ahead_(text.begin()), end_(text.end()) {}

  GPUMR_HD GPUMR_INLINE void reached([[maybe_unused]] const WordTrie& words,
                                     [[maybe_unused]] const char* at) {
#ifndef __CUDA_ARCH__
    if (ahead_ - at >= kLeadBytes) return;
    const char* from = ahead_ > at ? ahead_ : at;
    ahead_ = end_ - from > kBatchBytes ? from + kBatchBytes : end_;
    fetch(words.view(), from, ahead_);
#endif
  }

 private:
  static constexpr std::ptrdiff_t kLeadBytes = 64;
  static constexpr std::ptrdiff_t kBatchBytes = 256 * kCjkBytes;

  // A guess that is wrong costs only time, so this checks no more than it must.
  // Unless it is inlined, GCC finds that it has no effect and drops the call.
  GPUMR_INLINE static void fetch(const TrieView trie, const char* at, const char* end) {
    std::uint16_t labels[kBatchBytes / kCjkBytes];
    std::uint32_t pairs[kBatchBytes / kCjkBytes];
    std::size_t count = 0;
    for (std::uint32_t base = 0; at < end;) {
      if ((*at & 0xF0) != 0xE0) {
        // On to the next byte that starts three or four.
        const auto bytes = load<std::uint64_t>(++at);
        const std::uint64_t leads = bytes & bytes << 1 & bytes << 2 & 0x8080'8080'8080'8080;
        at += __builtin_ctzll(leads | std::uint64_t{1} << 63) / 8;
        continue;
      }
      const std::uint16_t label = trie.labels[decode_cjk(at)];
      __builtin_prefetch(trie.nodes + base + label);
      labels[count] = label;
      pairs[count] = base + label;
      count += static_cast<std::size_t>(label != 0);
      base = trie.nodes[trie.root.base() + label].base();
      at += kCjkBytes;
    }
    for (std::size_t third = 1; third < count; ++third) {
      const TrieNode pair = trie.nodes[pairs[third - 1]].if_label(labels[third - 1]);
      __builtin_prefetch(trie.nodes + pair.base() + labels[third]);
    }
  }

  const char* ahead_;
  const char* end_;
};

}  // namespace gpumr::chinese
