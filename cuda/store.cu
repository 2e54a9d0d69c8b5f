#include <algorithm>

#include "gpumr/cuda/algorithms.hpp"
#include "gpumr/cuda/launch.cuh"
#include "gpumr/cuda/store.hpp"

namespace gpumr::gpu {
namespace {

// All of a slot but its key.
GPUMR_DEVICE void copy_value(char* to, const char* from, std::uint32_t slot_bytes) {
  for (std::uint32_t at = sizeof(SlotKey); at < slot_bytes; at += sizeof(uint4)) {
    *reinterpret_cast<uint4*>(to + at) = *reinterpret_cast<const uint4*>(from + at);
  }
}

DeviceArray<char> empty_table(Stream& stream, const JobShape& shape, std::size_t slots) {
  DeviceArray<char> table(stream, slots * shape.layout.bytes);
  if (std::ranges::all_of(shape.empty_slot, [](char byte) { return byte == 0; })) {
    table.zero();
    return table;
  }
  const DeviceArray<char> empty(stream, shape.empty_slot);
  for_each_index(stream, table.bytes() / sizeof(uint4),
                 [to = reinterpret_cast<uint4*>(table.data()),
                  from = reinterpret_cast<const uint4*>(empty.data()),
                  period = empty.bytes() / sizeof(uint4)] __device__(std::size_t at) {
                   to[at] = from[at % period];
                 });
  return table;
}

// The new table is larger, so every key finds a place. One that lands beyond the probes of a
// later search is merely stored twice.
void rehash(const Stream& stream, Slots from, Slots to, Word hash_mask) {
  for_each_index(stream, from.table_slots, [=] __device__(std::size_t index) {
    const auto slot = static_cast<std::uint32_t>(index);
    const SlotKey key = from.key(slot);
    if (key.tail == 0) return;
    std::uint32_t at = home_slot(hash_of(key) & hash_mask, to.table_slots);
    while (atomicCAS(&to.key(at).tail, 0, key.tail) != 0)
      at = at + 1 == to.table_slots ? 0 : at + 1;
    to.key(at).head = key.head;
    copy_value(to.at(at), from.at(slot), to.layout.bytes);
  });
}

template <class T>
void grow_array(Stream& stream, DeviceArray<T>& array, std::size_t size, std::size_t used) {
  if (size <= array.size()) return;
  DeviceArray<T> grown(stream, size);
  stream.copy(grown.data(), array.data(), used * sizeof(T), cudaMemcpyDeviceToDevice);
  array = std::move(grown);
}

}  // namespace

std::size_t Capacity::peak_bytes(const SlotLayout& layout) const {
  // The sort has a SortKey and an index twice over; a copy has the slot, an Entry and offsets.
  const std::size_t work_bytes = std::max<std::size_t>(64, layout.bytes + 32);
  return (table_slots + log_slots) * (layout.bytes + work_bytes) + 2 * arena_words * kWordBytes;
}

bool Capacity::fits(const SlotLayout& layout, std::size_t bytes) const {
  return table_slots <= kMostTableSlots && log_slots <= kMostLogSlots &&
         arena_words < SlotKey::kMostArenaWords && peak_bytes(layout) <= bytes;
}

Slots Store::slots() const {
  return {table_.data(), log_.data(), arena_.data(),
          static_cast<std::uint32_t>(capacity_.table_slots), shape_->layout};
}

void Store::grow(const Capacity& capacity, std::size_t log_used, std::size_t arena_used,
                 Word hash_mask) {
  const std::size_t slot_bytes = shape_->layout.bytes;
  grow_array(*stream_, log_, capacity.log_slots * slot_bytes, log_used * slot_bytes);
  grow_array(*stream_, arena_, capacity.arena_words, arena_used);
  const Slots before = slots();
  capacity_ = capacity;
  if (capacity.table_slots == before.table_slots) return;
  const auto old = std::exchange(table_, empty_table(*stream_, *shape_, capacity.table_slots));
  rehash(*stream_, before, slots(), hash_mask);
}

void Store::load(const RecordBatch& batch, std::size_t first_slot, std::size_t first_word) {
  for_each_index(*stream_, batch.size, [=, to = slots()] __device__(std::size_t index) {
    const auto at = static_cast<std::uint32_t>(index);
    const Text text = batch.key(at);
    const KeyBytes bytes{text.data(), static_cast<std::uint32_t>(text.size()), true};
    SlotKey key = bytes.as_short();
    if (key.head == 0) {
      const Word word = first_word + (text.data() - batch.keys) / kWordBytes + at;
      bytes.copy_to(to.arena + word);
      key = {1, far_tail(word, bytes.size)};
    }
    const auto slot = static_cast<std::uint32_t>(to.table_slots + first_slot + at);
    to.key(slot) = key;
    memcpy(&to.value(slot), batch.values + index * to.layout.value_bytes, to.layout.value_bytes);
  });
}

Store Store::repacked(const DeviceArray<Entry>& entries) const {
  const Slots from = slots();
  const Entry* kept = entries.data();
  const std::size_t count = entries.size();
  const DeviceArray<std::uint64_t> places(*stream_, count + 1);
  std::uint64_t* first_words = places.data();
  for_each_index(*stream_, count + 1, [=] __device__(std::size_t at) {
    const Word tail = at < count ? from.key(kept[at].slot).tail : 0;
    first_words[at] = is_far(tail) ? words_for(length_of(tail)) : 0;
  });
  exclusive_sum(*stream_, first_words, count + 1);

  Store packed(*stream_, *shape_);
  packed.grow({0, count, stream_->read(first_words + count)}, 0, 0, 0);
  for_each_index(*stream_, count, [=, to = packed.slots()] __device__(std::size_t at) {
    const auto slot = static_cast<std::uint32_t>(at);
    copy_value(to.at(slot), from.at(kept[at].slot), to.layout.bytes);
    to.key(slot) = from.key(kept[at].slot);
    const Word tail = to.key(slot).tail;
    if (!is_far(tail)) return;
    for (std::size_t word = 0; word < words_for(length_of(tail)); ++word) {
      to.arena[first_words[at] + word] = from.arena[arena_word_of(tail) + word];
    }
    to.key(slot).tail = far_tail(first_words[at], length_of(tail));
  });
  return packed;
}

}  // namespace gpumr::gpu
