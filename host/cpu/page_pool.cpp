#include "gpumr/host/cpu/page_pool.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstdint>

namespace gpumr::cpu {
namespace {

constexpr std::size_t kHugePageBytes = 2 * kMiB;
constexpr std::size_t kRegionBytes = 64 * kMiB;

std::size_t past_huge_page(const char* address) {
  return reinterpret_cast<std::uintptr_t>(address) % kHugePageBytes;
}

// The whole huge pages within a region.
std::span<char> pages_of(Buffer<char>& region) {
  return {region.data() + (kHugePageBytes - past_huge_page(region.data())) % kHugePageBytes,
          region.size() - kHugePageBytes};
}

}  // namespace

char* PagePool::take(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  taken_bytes_ += bytes;
  if (bytes > kPageBytes) {
    Buffer<char> own(bytes);
    char* data = own.data();
    oversized_.emplace(data, std::move(own));
    set_resident(resident_bytes() + bytes);
    return data;
  }
  if (!free_.empty()) {
    char* page = free_.back();
    free_.pop_back();
    return page;
  }
  if (fresh_ == fresh_end_) {
    const std::size_t region_bytes = std::min(kHugePageBytes * (regions_.size() + 1), kRegionBytes);
    const std::span<char> pages = pages_of(regions_.emplace_back(region_bytes + kHugePageBytes));
    fresh_ = pages.data();
    fresh_end_ = fresh_ + pages.size();
  }
  if (past_huge_page(fresh_) == 0) set_resident(resident_bytes() + kHugePageBytes);
  return std::exchange(fresh_, fresh_ + kPageBytes);
}

void PagePool::give_back(char* page, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  taken_bytes_ -= bytes;
  if (bytes > kPageBytes) {
    oversized_.erase(page);
    set_resident(resident_bytes() - bytes);
    // malloc keeps what is freed for the thread that had it, which is rarely the next to need it.
    untrimmed_bytes_ += bytes;
    if (untrimmed_bytes_ > resident_bytes() / 16 + kHugePageBytes) trim_heap();
  } else {
    free_.push_back(page);
  }
}

void PagePool::clear(std::size_t kept_bytes) {
  const std::scoped_lock lock(mutex_);
  free_.clear();
  // The last region is partly untouched, so it always goes.
  std::size_t kept = 0;
  for (; kept + 1 < regions_.size(); ++kept) {
    const std::span<char> pages = pages_of(regions_[kept]);
    if (free_.size() * kPageBytes + pages.size() > kept_bytes) break;
    for (std::size_t at = 0; at < pages.size(); at += kPageBytes) free_.push_back(&pages[at]);
  }
  regions_.resize(kept);
  oversized_.clear();
  trim_heap();
  fresh_ = fresh_end_ = nullptr;
  taken_bytes_ = 0;
  set_resident(free_.size() * kPageBytes);
}

void PagePool::trim_heap() {
  malloc_trim(0);
  untrimmed_bytes_ = 0;
}

void PagePool::set_resident(std::size_t bytes) {
  resident_bytes_ = bytes;
  lease_.resize(bytes);
}

}  // namespace gpumr::cpu
