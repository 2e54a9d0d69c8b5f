// The least count that can still pass a CountFilter, given the counts seen so far.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>

#include "gpumr/host/backend/backend.hpp"

namespace gpumr {

// Safe for many threads. It holds each different count once, so it stays small for any `top`.
class TopCounts {
 public:
  explicit TopCounts(CountFilter filter) : top_(filter.top), least_(filter.min_count) {}

  std::uint64_t least() const { return least_.load(std::memory_order_relaxed); }

  // Each key's count may be offered once. One that is not above least() changes nothing.
  void offer(std::span<const std::uint64_t> counts) {
    const std::scoped_lock lock(mutex_);
    for (const std::uint64_t count : counts) {
      if (count <= least()) continue;
      ++keys_by_count_[count];
      if (++keys_ < top_) continue;
      const auto lowest = keys_by_count_.begin();
      least_ = lowest->first;
      keys_ -= lowest->second;
      keys_by_count_.erase(lowest);
    }
  }

 private:
  std::uint64_t top_;
  std::atomic<std::uint64_t> least_;
  std::mutex mutex_;
  std::map<std::uint64_t, std::uint64_t> keys_by_count_;  // above least()
  std::uint64_t keys_ = 0;
};

}  // namespace gpumr
