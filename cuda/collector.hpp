// Runs the map kernels, and keeps room for their records: it grows the Store with the distinct
// keys, sorts out repeats when they pile up, and spills when the device is full.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "gpumr/cuda/lane.hpp"
#include "gpumr/cuda/memory_plan.hpp"
#include "gpumr/cuda/store.hpp"

namespace gpumr::gpu {

// One thread at a time. Its calls wait for their work.
class Collector {
 public:
  struct FirstFault {
    Fault fault;
    std::size_t offset;  // of the record in the text
  };

  Collector(Stream& stream, const JobKernels& job, const MemoryPlan& plan, Lanes& lanes,
            const BackendSetup& setup);

  FirstFault map(const MapText& text);
  void add(const RecordBatch& batch);
  // Keeps to `bytes` less than planned, as far as it can.
  void leave_free(std::size_t bytes);
  MapTotals totals() const;
  // The last call.
  std::unique_ptr<Ranges> finish(CountFilter filter);

 private:
  void run(std::size_t threads, const std::function<void(unsigned, const MapTarget&)>& launch);
  void make_room(bool stalled, std::size_t wanted_words);
  void grow_table();
  bool grow_log_and_arena(std::size_t wanted_words);
  void grow(const Capacity& capacity);
  void compact();
  void spill(DeviceArray<Entry> entries);
  std::unique_ptr<Ranges> give_up(DeviceArray<Entry> entries);
  DeviceArray<Entry> shuffled() const;
  void restart(Store kept);
  Capacity first_capacity() const;
  bool fits(const Capacity& capacity) const { return capacity.fits(layout_, room_bytes_); }
  std::size_t bytes_of(std::size_t records, std::size_t words) const {
    return records * layout_.bytes + words * kWordBytes;
  }
  std::size_t held_records() const { return status_[kTableKeys] + status_[kLogUsed]; }
  std::size_t held_bytes() const { return bytes_of(held_records(), status_[kArenaUsed]); }

  Stream& stream_;
  const JobKernels& job_;
  const SlotLayout layout_;
  const MemoryPlan& plan_;
  Lanes& lanes_;
  const BackendSetup& setup_;
  const Tuning& tuning_;
  std::size_t room_bytes_;

  Store store_;
  DeviceArray<Cursor> cursors_;
  std::vector<Word> status_;  // as of the last launch
  DeviceArray<Word> device_status_;
  bool status_changed_ = true;  // on the host

  std::size_t kept_bytes_ = 0;  // of distinct records that the last compaction left in the log
  std::size_t records_at_restart_ = 0;
  bool skips_table_ = false;
  bool keys_repeat_ = false;  // as a sort has shown
};

}  // namespace gpumr::gpu
