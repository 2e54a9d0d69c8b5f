// Owns records on the device: a combining table, a log and an arena (kernels/slot.cuh).
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/cuda/job_kernels.hpp"

namespace gpumr::gpu {

// A key of a shuffled Store.
struct Entry {
  std::uint32_t slot;
  std::uint32_t partition;
};

struct Capacity {
  // Together they stay under the 2^31 items that Thrust's algorithms take.
  static constexpr std::size_t kMostTableSlots = std::size_t{1} << 30;
  static constexpr std::size_t kMostLogSlots = std::size_t{1} << 29;

  std::size_t table_slots = 0;
  std::size_t log_slots = 0;
  std::size_t arena_words = 0;

  // The device memory that it takes to fill, shuffle and copy a Store of this size.
  std::size_t peak_bytes(const SlotLayout& layout) const;
  bool fits(const SlotLayout& layout, std::size_t bytes) const;
};

// Its calls only enqueue, unless they say otherwise.
class Store {
 public:
  Store(Stream& stream, const JobShape& shape) : stream_(&stream), shape_(&shape) {}

  Stream& stream() const { return *stream_; }
  const Capacity& capacity() const { return capacity_; }
  Slots slots() const;

  // Grows to this size, and keeps the first `log_used` records of the log and all of the table's.
  void grow(const Capacity& capacity, std::size_t log_used, std::size_t arena_used, Word hash_mask);
  // Writes a batch to the log. Its keys take at most words_for_batch() of the arena.
  void load(const RecordBatch& batch, std::size_t first_slot, std::size_t first_word);
  static std::size_t words_for_batch(RunView records) {
    return records.key_bytes() / kWordBytes + records.size;
  }
  // A full Store with no table, that holds only these. It waits for the stream.
  Store repacked(const DeviceArray<Entry>& entries) const;

 private:
  Stream* stream_;
  const JobShape* shape_;
  Capacity capacity_;
  DeviceArray<char> table_;
  DeviceArray<char> log_;
  DeviceArray<Word> arena_;
};

}  // namespace gpumr::gpu
