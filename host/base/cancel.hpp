// Stops a running job, even one that waits on a pipe.
#pragma once

#include <atomic>

#include "gpumr/host/base/error.hpp"
#include "gpumr/host/base/file.hpp"

namespace gpumr {

class Cancel {
 public:
  // `parent`, which must outlive this, cancels this too.
  explicit Cancel(const Cancel* parent = nullptr);

  // Safe from any thread and from a signal handler.
  void request() noexcept;
  bool requested() const {
    return requested_.load(std::memory_order_relaxed) ||
           (parent_ != nullptr && parent_->requested());
  }
  void check() const {
    if (requested()) throw Cancelled();
  }

  struct Wait {
    int fd;  // negative to ignore
    short events;
    short ready = 0;
  };
  // poll(2) that throws Cancelled. Returns false after `timeout_ms`, if that is not negative.
  bool poll(std::span<Wait> waits, int timeout_ms = -1) const;

 private:
  const Cancel* parent_;
  std::atomic<bool> requested_ = false;
  Descriptor event_;
};

}  // namespace gpumr
