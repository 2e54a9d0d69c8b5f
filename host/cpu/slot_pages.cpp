#include "gpumr/host/cpu/slot_pages.hpp"

#include <algorithm>

namespace gpumr::cpu {

std::vector<char*> SlotPages::take_pages() {
  pages_.resize(distinct_);
  return std::exchange(*this, {}).pages_;
}

char* SlotPages::empty_page(PagePool& pool) {
  return static_cast<char*>(std::memset(pool.take(), 0, kPageBytes));
}

char* SlotPages::split(PagePool& pool) {
  char* const lower = empty_page(pool);
  char* const upper = empty_page(pool);
  if (distinct_ == pages_.size()) {
    pages_.resize(2 * distinct_);
    std::copy_n(pages_.data(), distinct_, pages_.data() + distinct_);
  }
  pages_[distinct_] = upper;
  return std::exchange(pages_[distinct_++ - pages_.size() / 2], lower);
}

}  // namespace gpumr::cpu
