#include "gpumr/cuda/merger.hpp"

#include <algorithm>
#include <vector>

#include "gpumr/cuda/device_run.hpp"
#include "gpumr/cuda/shuffle.hpp"

namespace gpumr::gpu {

// Waits until the bytes are free, or all are.
class DeviceMerger::Reservation {
 public:
  Reservation(DeviceMerger& merger, std::size_t bytes)
      : merger_(merger), bytes_(std::min(bytes, merger.room_bytes_)) {
    std::unique_lock lock(merger.mutex_);
    merger.released_.wait(lock,
                          [&] { return merger.reserved_bytes_ + bytes_ <= merger.room_bytes_; });
    merger.reserved_bytes_ += bytes_;
  }
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() {
    const std::scoped_lock lock(merger_.mutex_);
    merger_.reserved_bytes_ -= bytes_;
    merger_.released_.notify_all();
  }

 private:
  DeviceMerger& merger_;
  std::size_t bytes_;
};

void DeviceMerger::merge(std::span<const RunView> slices, Run& merged) {
  const Trace trace("merge");
  merged.clear();
  merged.value_bytes = job_.shape().layout.value_bytes;
  append(slices, merged);
}

void DeviceMerger::append(std::span<const RunView> slices, Run& merged) {
  Capacity capacity;
  for (const RunView& slice : slices) {
    capacity.log_slots += slice.size;
    capacity.arena_words += Store::words_for_batch(slice);
  }
  if (capacity.log_slots == 0) return;

  const SlotLayout& layout = job_.shape().layout;
  const RunView& longest = *std::ranges::max_element(slices, {}, &RunView::size);
  if (longest.size > 1 && !capacity.fits(layout, room_bytes_)) {
    std::vector<RunView> below;
    std::vector<RunView> above;
    for (const RunView& slice : slices) {
      const std::size_t cut = slice.lower_bound(longest.key(longest.size / 2));
      below.push_back(slice.slice(0, cut));
      above.push_back(slice.slice(cut, slice.size));
    }
    append(below, merged);
    return append(above, merged);
  }

  const Reservation reservation(*this, capacity.peak_bytes(layout));
  const Lanes::Loan lane = lanes_.borrow();
  Store store(lane->stream(), job_.shape());
  store.grow(capacity, 0, 0, 0);
  Capacity loaded;
  for (const RunView& slice : slices) {
    if (slice.size == 0) continue;
    const DeviceArray<char> sent(lane->stream(), Lane::batch_bytes(slice));
    store.load(lane->send(sent.data(), slice), loaded.log_slots, loaded.arena_words);
    loaded.log_slots += slice.size;
    loaded.arena_words += Store::words_for_batch(slice);
  }
  const DeviceRun run(store, shuffle(store, loaded.log_slots, job_, 1), 1, kGiB, lanes_);
  for (std::size_t range = 0; range < run.size(); ++range) run.append(range, *lane, merged);
}

}  // namespace gpumr::gpu
