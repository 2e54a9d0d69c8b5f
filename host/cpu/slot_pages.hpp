// The slots of a hash table that grows a page at a time, so that growth never stalls the threads
// that wait for it and never needs twice the memory.
//
// A hash's top bits choose the page, and the next ones a slot. Probing is linear and wraps within
// the page. A slot of zero bytes is empty.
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
inline constexpr std::size_t kMostProbes = 512;

template <class Slot>
inline constexpr std::size_t kSlotsPerPage = kPageBytes / sizeof(Slot);

// The slot to try after `slot`.
template <class Slot>
GPUMR_INLINE Slot* next_slot(Slot* slot) {
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(slot) % kPageBytes;
  return offset == (kSlotsPerPage<Slot> - 1) * sizeof(Slot) ? slot + 1 - kSlotsPerPage<Slot>
                                                            : slot + 1;
}

class SlotPages {
 public:
  std::size_t keys = 0;  // kept by whoever fills the slots

  template <class Slot>
  GPUMR_INLINE Slot* home(std::uint64_t hash) const {
    const Entry entry = directory_[hash >> 1 >> (63 - depth_)];
    return reinterpret_cast<Slot*>(entry.page) +
           ((hash << entry.depth >> 32) * kSlotsPerPage<Slot> >> 32);
  }

  // Call before each batch of at most an eighth of a page's slots. `refill` gets the slots of a
  // page that was replaced by two empty ones, and must insert them again.
  template <class Slot, class Refill>
  void grow(PagePool& pool, Refill&& refill) {
    if (directory_.empty()) directory_.push_back({empty_page(pool), 0});
    if (unsplit_ == 0) {
      if (keys < directory_.size() * kSlotsPerPage<Slot> * 5 / 8) return;
      double_directory();
    }
    --unsplit_;
    char* old = directory_[2 * unsplit_].page;
    directory_[2 * unsplit_] = {empty_page(pool), depth_};
    directory_[2 * unsplit_ + 1] = {empty_page(pool), depth_};
    refill(std::span(reinterpret_cast<Slot*>(old), kSlotsPerPage<Slot>));
    pool.give_back(old);
  }

  // Leaves the table empty.
  std::vector<char*> take_pages() {
    std::vector<char*> pages;
    for (const Entry& entry : directory_) {
      if (pages.empty() || pages.back() != entry.page) pages.push_back(entry.page);
    }
    *this = {};
    return pages;
  }

 private:
  struct Entry {
    char* page;
    unsigned depth;  // the hash bits that choose this page
  };

  static char* empty_page(PagePool& pool) {
    return static_cast<char*>(std::memset(pool.take(), 0, kPageBytes));
  }

  void double_directory() {
    std::vector<Entry> doubled;
    doubled.reserve(2 * directory_.size());
    for (const Entry& entry : directory_) doubled.insert(doubled.end(), 2, entry);
    unsplit_ = directory_.size();
    directory_ = std::move(doubled);
    ++depth_;
  }

  std::vector<Entry> directory_;
  unsigned depth_ = 0;
  std::size_t unsplit_ = 0;  // leading pairs of entries that still share a page
};

}  // namespace gpumr::cpu
