// Keeps the resident set under --memory.
//
// Whatever grows with the input holds a Lease. Collected records take all that the other leases
// leave, and move to disk when the budget is exhausted or someone needs room.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <mutex>
#include <string_view>
#include <utility>

namespace gpumr {

class MemoryBudget;

class Lease {
 public:
  Lease() = default;
  explicit Lease(MemoryBudget& budget, std::size_t bytes = 0) : budget_(&budget) { resize(bytes); }
  Lease(Lease&& other) noexcept { swap(other); }
  Lease& operator=(Lease other) noexcept {
    swap(other);
    return *this;
  }
  ~Lease() { resize(0); }

  std::size_t bytes() const { return bytes_; }
  // Only keeps the account: it never waits and never fails.
  void resize(std::size_t bytes) noexcept;

 private:
  void swap(Lease& other) noexcept {
    std::swap(budget_, other.budget_);
    std::swap(bytes_, other.bytes_);
  }

  MemoryBudget* budget_ = nullptr;
  std::size_t bytes_ = 0;
};

class MemoryBudget {
 public:
  // The most that each use may hold at once is the limit divided by these. Each use keeps to its
  // share itself, by waiting or by doing less at a time.
  static constexpr std::size_t kDecoderShare = 3;     // all decoders' windows
  static constexpr std::size_t kLongRecordShare = 8;  // records longer than a block; copies follow
  static constexpr std::size_t kBufferShare = 8;      // all blocks being read, pinned or not
  // The most for one key. Sorting, spilling and merging each hold a few copies of it.
  static constexpr std::size_t kKeyShare = 32;

  explicit MemoryBudget(std::size_t limit_bytes) : limit_(limit_bytes) {}

  std::size_t limit() const { return limit_; }
  std::size_t used() const { return used_.load(std::memory_order_relaxed); }
  std::size_t available() const {
    const std::size_t taken = used();
    return taken < limit_ ? limit_ - taken : 0;
  }

  // Throws unless `bytes` fit in the share: "WHAT needs SIZE ...; use --memory N or more".
  void require(std::size_t bytes, std::size_t share, std::string_view what) const;
  // Moves collected records to disk unless `bytes` are available. Call it, holding no lock that a
  // mapper needs, before a lease grows by more than a block.
  void make_room(std::size_t bytes);
  // Sets what make_room calls; an empty function unsets it.
  void on_pressure(std::function<void()> relieve);
  // How much of kDecoderShare or kLongRecordShare the sources of this job have reserved.
  std::atomic<std::size_t>& reserved(std::size_t share) {
    return share == kDecoderShare ? decoder_bytes_ : long_record_bytes_;
  }

 private:
  friend class Lease;

  std::size_t limit_;
  std::atomic<std::size_t> used_ = 0;
  std::atomic<std::size_t> decoder_bytes_ = 0;
  std::atomic<std::size_t> long_record_bytes_ = 0;
  std::mutex relief_mutex_;
  std::function<void()> relieve_;
};

inline void Lease::resize(std::size_t bytes) noexcept {
  if (budget_ != nullptr) budget_->used_.fetch_add(bytes - bytes_, std::memory_order_relaxed);
  bytes_ = bytes;
}

}  // namespace gpumr
