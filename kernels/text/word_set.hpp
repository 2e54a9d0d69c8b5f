// An immutable hash set of byte strings.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/bytes.hpp"
#include "gpumr/kernels/hash.hpp"
#include "gpumr/kernels/side_array.hpp"
#include "gpumr/kernels/text.hpp"

namespace gpumr {

struct WordSet {
  struct Slot {
    std::uint64_t head = 0;  // the first kHeadBytes
    std::uint32_t offset = 0;
    std::uint32_t size = 0;  // 0 if the slot is free
  };
  static constexpr std::size_t kHeadBytes = sizeof(Slot::head);

  SideArray<Slot> slots;  // a power of two of them, probed linearly, most of them free
  SideArray<char> bytes;
  std::size_t longest = 0;

  // Words are padded and not empty.
  GPUMR_HD GPUMR_INLINE static std::uint64_t head_of(Text word) {
    const auto head = load<std::uint64_t>(word.data());
    const std::size_t size = word.size() < kHeadBytes ? word.size() : kHeadBytes;
    return head & ~std::uint64_t{0} >> 8 * (kHeadBytes - size);
  }

  // The slot that holds `word`, or the free one where it belongs.
  GPUMR_HD GPUMR_INLINE static std::size_t find(const Slot* slots, std::size_t count,
                                                const char* bytes, Text word) {
    const std::uint64_t head = head_of(word);
    std::uint64_t hash = mix(head, word.size());
    for (std::size_t at = kHeadBytes; at < word.size(); at += kHeadBytes) {
      hash = mix(hash, head_of(word.substr(at)));
    }
    for (;; ++hash) {
      const Slot& slot = slots[hash & (count - 1)];
      if (slot.size == 0 ||
          (slot.head == head && slot.size == word.size() &&
           (slot.size <= kHeadBytes || Text(bytes + slot.offset, slot.size) == word))) {
        return hash & (count - 1);
      }
    }
  }

  // `word` is padded.
  GPUMR_HD GPUMR_INLINE bool contains(Text word) const {
    if (word.empty() || word.size() > longest) return false;
    return slots[find(slots.data(), slots.size(), bytes.data(), word)].size != 0;
  }
};

}  // namespace gpumr
