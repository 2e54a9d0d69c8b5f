// The memory of collected records: equal pages, cut from huge ones.
//
// Tables, logs and sorted buckets all use these pages, so what one stage frees the next reuses, and
// nothing fragments or doubles.
#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "gpumr/host/base/buffer.hpp"
#include "gpumr/host/base/memory_budget.hpp"

namespace gpumr::cpu {

inline constexpr std::size_t kPageBytes = 32 * kKiB;

// Safe for many threads. Destroying the pool frees all that it gave out.
class PagePool {
 public:
  explicit PagePool(MemoryBudget& budget) : lease_(budget) {}

  // A page, or more if `bytes` need it. kPaddingBytes after it can be read.
  char* take(std::size_t bytes = kPageBytes);
  void give_back(char* page, std::size_t bytes = kPageBytes);
  // Takes back all that it gave out, and frees it but for up to `kept_bytes` of pages.
  void clear(std::size_t kept_bytes);

  std::size_t resident_bytes() const { return resident_bytes_.load(std::memory_order_relaxed); }
  std::size_t taken_bytes() const { return taken_bytes_.load(std::memory_order_relaxed); }

 private:
  void set_resident(std::size_t bytes);
  void trim_heap();

  std::mutex mutex_;
  std::vector<Buffer<char>> regions_;
  char* fresh_ = nullptr;  // the untouched end of the last region
  char* fresh_end_ = nullptr;
  std::vector<char*> free_;
  std::unordered_map<char*, Buffer<char>> oversized_;
  std::size_t untrimmed_bytes_ = 0;  // of those, freed since trim_heap()
  std::atomic<std::size_t> resident_bytes_ = 0;
  std::atomic<std::size_t> taken_bytes_ = 0;
  Lease lease_;
};

}  // namespace gpumr::cpu
