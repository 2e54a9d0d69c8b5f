// The records that all threads have mapped, combined as far as is worth it.
//
// Keys are spread over shards by hash. Threads bring a shard a batch at a time, under its lock, so
// each key is held once however many threads there are.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "gpumr/host/backend/backend.hpp"
#include "gpumr/host/cpu/inline_slot.hpp"
#include "gpumr/host/cpu/record_log.hpp"
#include "gpumr/host/cpu/slot_pages.hpp"

namespace gpumr::cpu {

struct alignas(64) Shard {
  std::mutex mutex;
  SlotPages tables[kKeyKinds];
  RecordLog log;
  std::size_t skipped[kKeyKinds] = {};  // records in the log that no table has seen
  bool repeats = false;                 // some key may be held twice
};

class Collector {
 public:
  Collector(const BackendSetup& setup, const JobOps& ops);

  const BackendSetup& setup() const { return setup_; }
  const JobOps& ops() const { return ops_; }
  PagePool& pool() { return pool_; }
  std::size_t shard_count() const { return shards_.size(); }
  std::uint64_t hash_mask() const { return hash_mask_; }
  // `mask` is shard_count() - 1.
  static std::size_t shard_of(std::uint64_t hash, std::size_t mask) { return hash >> 56 & mask; }
  // How much a thread should gather for one shard, at first and at the most.
  std::size_t first_batch_bytes(KeyKind kind) const;
  std::size_t most_batch_bytes(KeyKind kind) const;

  // Under the shard's lock, calls `insert(shard)`, which returns how many keys were new, or else
  // `append(shard)` where the table is not worth its cost. Then spills if memory is full.
  template <class Insert, class Append>
  void add_batch(std::size_t index, KeyKind kind, std::size_t records, Insert&& insert,
                 Append&& append) {
    Shard& shard = shards_[index];
    std::unique_lock lock(shard.mutex);
    setup_.context->cancel().check();
    try {
      std::size_t& keys = shard.tables[kind].keys;
      if (keys >= most_keys_ ||
          (index != 0 && shard.skipped[kind] < skip_until_[kind].load(std::memory_order_relaxed))) {
        shard.skipped[kind] += records;
        shard.repeats = true;
        append(shard);
      } else {
        const std::size_t added = insert(shard);
        keys += added;
        if (index == 0) sample(kind, records, added);
      }
    } catch (...) {
      // The table may be half grown, so the job ends before another thread can have it.
      setup_.context->fail(std::current_exception());
      throw;
    }
    lock.unlock();
    if (full()) spill(true);
  }

  // Sorts all that it holds and gives it to `setup.spill`.
  void spill(bool only_if_full);
  // The result uses the pool, so nothing more may be added.
  std::unique_ptr<Ranges> sort(CountFilter filter);

 private:
  struct Sample {
    std::size_t records = 0;
    std::size_t new_keys = 0;
    bool skips = false;  // the verdict of the last whole sample
  };

  void sample(KeyKind kind, std::size_t records, std::size_t new_keys);
  bool full() const;
  std::vector<LogPage> take_records();

  BackendSetup setup_;
  JobOps ops_;
  std::uint64_t hash_mask_;
  std::vector<Shard> shards_;
  std::size_t most_keys_;  // in one shard's table
  // What follows is often written. A shard may skip its table for this many records.
  alignas(64) std::atomic<std::size_t> skip_until_[kKeyKinds] = {};
  alignas(64) Sample samples_[kKeyKinds];
  alignas(64) PagePool pool_;
  std::mutex spill_mutex_;
};

}  // namespace gpumr::cpu
