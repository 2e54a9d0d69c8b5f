// Keeps the sources of a job within a share of its memory budget.
#pragma once

#include <algorithm>
#include <cstddef>

#include "gpumr/host/base/memory_budget.hpp"

namespace gpumr {

// A right to use part of a share, and the lease for what is really used. A holder reserves all that
// it may come to need in one step, so no two can wait for each other.
class Reservation {
 public:
  Reservation(MemoryBudget& budget, std::size_t share)
      : budget_(budget), share_(share), lease_(budget) {}
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { shrink(0); }

  std::size_t bytes() const { return bytes_; }
  std::size_t share_bytes() const { return budget_.limit() / share_; }

  // Raises it to `bytes`, or to the whole share if that is less. If that fails, nothing is held.
  bool try_grow(std::size_t bytes) {
    bytes = std::min(bytes, share_bytes());
    auto& reserved = budget_.reserved(share_);
    for (std::size_t total = reserved; bytes > bytes_;) {
      if (total - bytes_ + bytes > share_bytes()) {
        shrink(0);
        return false;
      }
      if (reserved.compare_exchange_weak(total, total - bytes_ + bytes)) bytes_ = bytes;
    }
    return true;
  }
  void shrink(std::size_t bytes) noexcept {
    if (bytes >= bytes_) return;
    budget_.reserved(share_) -= bytes_ - bytes;
    bytes_ = bytes;
  }

  // Raises the lease to `bytes`, first moving collected records to disk if need be.
  void use(std::size_t bytes) {
    if (bytes <= lease_.bytes()) return;
    budget_.make_room(bytes - lease_.bytes());
    lease_.resize(bytes);
  }

 private:
  MemoryBudget& budget_;
  std::size_t share_;
  std::size_t bytes_ = 0;
  Lease lease_;
};

// How often a thread that waits for a share, or for another thread, looks again.
inline constexpr int kRetryMilliseconds = 5;

}  // namespace gpumr
