// A queue between threads that holds only a few MiB.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <utility>

#include "gpumr/kernels/limits.hpp"

namespace gpumr::python {

// Called every few milliseconds by a thread that waits, with no lock held. It throws to give up.
using Poll = std::function<void()>;
inline constexpr std::chrono::milliseconds kPollTime{20};

template <class Item>
class Handoff {
 public:
  // `bytes` is the memory that the item holds. Once the queue is closed, the item is dropped.
  void push(Item item, std::size_t bytes, const Poll& poll) {
    auto lock = wait(has_room_, poll, [&] { return items_.size() < 2 || bytes_ < kMostBytes; });
    if (closed_) return;
    items_.emplace_back(std::move(item), bytes + kItemBytes);
    bytes_ += bytes + kItemBytes;
    has_item_.notify_all();
  }

  // Waits for an item, and calls `use` on it under the lock, which must not throw. If that returns
  // true, the item leaves the queue. Returns false once the queue is closed and empty.
  template <class Use>
  bool use_front(const Poll& poll, Use&& use) {
    auto lock = wait(has_item_, poll, [&] { return !items_.empty(); });
    if (items_.empty()) return false;
    if (!use(items_.front().first)) return true;
    bytes_ -= items_.front().second;
    items_.pop_front();
    if (items_.size() < 2 || bytes_ < kMostBytes / 2) has_room_.notify_one();
    return true;
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    has_item_.notify_all();
    has_room_.notify_all();
  }

  static constexpr std::size_t kMostBytes = 4 * kMiB;

 private:
  static constexpr std::size_t kItemBytes = kKiB;

  template <class Ready>
  std::unique_lock<std::mutex> wait(std::condition_variable& changed, const Poll& poll,
                                    Ready&& ready) {
    for (;; poll()) {
      std::unique_lock lock(mutex_);
      if (changed.wait_for(lock, kPollTime, [&] { return closed_ || ready(); })) return lock;
    }
  }

  std::mutex mutex_;
  std::condition_variable has_item_;
  std::condition_variable has_room_;
  std::deque<std::pair<Item, std::size_t>> items_;
  std::size_t bytes_ = 0;
  bool closed_ = false;
};

}  // namespace gpumr::python
