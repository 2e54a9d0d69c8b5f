// The slots of a hash table that grows a page at a time, so that growth never stalls the threads
// that wait for it and never needs twice the memory.
//
// A hash's upper half chooses the page, and its lower half a slot. Probing is linear and wraps
// within the page. A slot of zero bytes is empty.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "gpumr/host/cpu/page_pool.hpp"
#include "gpumr/kernels/portable.hpp"

namespace gpumr::cpu {

// A key that finds no slot in this many goes to the sort instead.
inline constexpr std::size_t kMostProbes = 192;

template <class Slot>
inline constexpr std::size_t kSlotsPerPage = kPageBytes / sizeof(Slot);

// The slot to try after `slot`.
template <class Slot>
GPUMR_INLINE Slot* next_slot(Slot* slot) {
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(slot) % kPageBytes;
  if (offset == (kSlotsPerPage<Slot> - 1) * sizeof(Slot)) [[unlikely]] {
    return slot + 1 - kSlotsPerPage<Slot>;
  }
  return slot + 1;
}

class SlotPages {
 public:
  // What a loop keeps in registers.
  struct Directory {
    std::size_t mask;
    char* const* pages;

    template <class Slot>
    GPUMR_INLINE Slot* home(std::uint64_t hash) const {
      return reinterpret_cast<Slot*>(pages[hash >> 32 & mask]) +
             ((hash & 0xFFFF'FFFF) * kSlotsPerPage<Slot> >> 32);
    }
  };

  std::size_t keys = 0;  // kept by whoever fills the slots

  // Valid until the table grows.
  Directory directory() const { return {pages_.size() - 1, pages_.data()}; }

  // Call before each batch. The table starts to double when it is 5/8 full, and is done by 6/8.
  template <class Slot, class HashOf>
  void make_room(std::size_t records, PagePool& pool, HashOf hash_of) {
    if (pages_.empty()) pages_.assign(distinct_ = 1, empty_page(pool));
    for (std::size_t more = 0; more < records; more += kSlotsPerPage<Slot> / 8) {
      if (distinct_ < pages_.size() || keys + more >= distinct_ * kSlotsPerPage<Slot> * 5 / 8) {
        char* old = split(pool);
        refill(std::span(reinterpret_cast<Slot*>(old), kSlotsPerPage<Slot>), hash_of);
        pool.give_back(old);
      }
    }
  }

  // Leaves the table empty.
  std::vector<char*> take_pages();

 private:
  static char* empty_page(PagePool& pool);
  // Puts two empty pages in the place of the next one, and returns that.
  char* split(PagePool& pool);

  template <class Slot, class HashOf>
  void refill(std::span<Slot> old, HashOf hash_of) {
    std::size_t count = 0;
    for (const Slot& slot : old) {
      __builtin_prefetch(reinterpret_cast<const char*>(&slot) + 2048);
      const bool used = !slot.empty();
      old[count] = slot;
      count += static_cast<std::size_t>(used);
    }
    const Directory grown = directory();
    for (const Slot& moved : old.first(count)) {
      Slot* slot = grown.home<Slot>(hash_of(moved));
      while (!slot->empty()) slot = next_slot(slot);
      *slot = moved;
    }
  }

  std::vector<char*> pages_;
  std::size_t distinct_ = 0;  // the pages after these repeat earlier ones
};

}  // namespace gpumr::cpu
