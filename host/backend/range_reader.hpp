// Works on ranges in parallel, a few ahead of the one thread that takes the results in order.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "gpumr/host/backend/ranges.hpp"
#include "gpumr/host/base/context.hpp"

namespace gpumr {

// A loaded range, the arrays that sorted it and what is made of it come to this many times its
// size.
inline constexpr std::size_t kRangeWorkFactor = 8;

// How many of these ranges the threads and the memory allow at once.
inline unsigned ranges_at_once(const Ranges& ranges, Context& context) {
  const MemoryBudget& budget = context.memory();
  const std::size_t room = std::max(budget.available(), budget.limit() / 8);
  const std::size_t fit = room / (kRangeWorkFactor * ranges.largest_range_bytes() + 1);
  return static_cast<unsigned>(std::clamp<std::size_t>(fit, 1, context.threads()));
}

template <class Item>
class RangeReader {
 public:
  // Fills an item, which may hold an earlier range's, from a range. `scratch` is the thread's own.
  using Make = std::function<void(std::size_t range, Run& scratch, Item& item)>;

  // Reads the ranges from `first` up to `end`. The caller of next() is one of the workers.
  RangeReader(std::size_t first, std::size_t end, unsigned workers, Context& context, Make make)
      : context_(context),
        make_(std::move(make)),
        end_(end),
        claimed_(first),
        taken_(first),
        released_(first) {
    workers = static_cast<unsigned>(std::min<std::size_t>(workers, end - first));
    slots_.resize(workers > 1 ? 2 * workers + 2 : 1);
    try {
      while (threads_.size() + 1 < workers) threads_.emplace_back([this] { work(); });
    } catch (...) {
      stop();
      throw;
    }
  }
  RangeReader(const Ranges& ranges, Context& context, Make make)
      : RangeReader(0, ranges.size(), ranges_at_once(ranges, context), context, std::move(make)) {}
  RangeReader(const RangeReader&) = delete;
  RangeReader& operator=(const RangeReader&) = delete;
  ~RangeReader() { stop(); }

  // Valid until the next call. Null after the last. Rather than wait, it works on a later range.
  Item* next() {
    context_.cancel().check();
    if (taken_ == end_) return nullptr;
    Slot& slot = slots_[taken_ % slots_.size()];
    std::unique_lock lock(mutex_);
    released_ = taken_;
    has_room_.notify_one();
    while (!slot.ready && !stopped_) {
      if (!make_one(lock, scratch_)) has_item_.wait(lock);
    }
    if (stopped_) context_.rethrow_failure();
    slot.ready = false;
    ++taken_;
    return &slot.item;
  }

 private:
  struct Slot {
    Item item;
    bool ready = false;
  };

  // False if no range is left that has a free slot.
  bool make_one(std::unique_lock<std::mutex>& lock, Run& scratch) {
    if (claimed_ == end_ || claimed_ - released_ == slots_.size()) return false;
    const std::size_t range = claimed_++;
    Slot& slot = slots_[range % slots_.size()];
    lock.unlock();
    make_(range, scratch, slot.item);
    lock.lock();
    slot.ready = true;
    has_item_.notify_one();
    return true;
  }

  void work() try {
    Run scratch;
    std::unique_lock lock(mutex_);
    while (claimed_ < end_ && !stopped_) {
      if (!make_one(lock, scratch)) has_room_.wait(lock);
    }
  } catch (...) {
    context_.fail(std::current_exception());
    stop();
  }

  void stop() {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
    has_room_.notify_all();
    has_item_.notify_all();
  }

  Context& context_;
  Make make_;
  std::size_t end_;
  std::size_t claimed_;
  std::size_t taken_;
  std::size_t released_;
  bool stopped_ = false;
  std::vector<Slot> slots_;
  Run scratch_;
  std::mutex mutex_;
  std::condition_variable has_room_;
  std::condition_variable has_item_;
  std::vector<std::jthread> threads_;  // last, so that they are joined first
};

// The ranges themselves, in order.
inline RangeReader<Run> read_ranges(const Ranges& ranges, Context& context) {
  return {ranges, context,
          [&](std::size_t range, Run& /*scratch*/, Run& run) { ranges.load(range, run); }};
}

}  // namespace gpumr
