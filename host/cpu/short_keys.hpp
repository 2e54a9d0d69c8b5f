// Combines keys of up to 15 bytes, which are most words, with almost no branch that depends on
// them.
//
// Each thread has a cache in which a key always takes its slot. What it evicts waits in a batch for
// its shard, whose table is then probed with all the addresses prefetched.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "gpumr/host/cpu/collector.hpp"
#include "gpumr/kernels/hash.hpp"

namespace gpumr::cpu {

inline constexpr std::size_t kShortKeyBytes = 15;

// The key's bytes, zeros, and in the last byte its size plus one. So only an empty slot has no
// `high`.
struct ShortKey {
  std::uint64_t low;
  std::uint64_t high;

  // Reads 16 bytes.
  GPUMR_INLINE static ShortKey of(const char* data, std::size_t size) {
    static constexpr auto kMasks = [] {
      std::array<std::array<std::uint64_t, 4>, kShortKeyBytes + 1> masks{};
      for (std::size_t bytes = 0; bytes < masks.size(); ++bytes) {
        const __uint128_t kept = (__uint128_t{1} << 8 * bytes) - 1;
        masks[bytes] = {static_cast<std::uint64_t>(kept), static_cast<std::uint64_t>(kept >> 64),
                        (bytes + 1) << 56};
      }
      return masks;
    }();
    const auto& mask = kMasks[size];
    return {load<std::uint64_t>(data) & mask[0],
            (load<std::uint64_t>(data + 8) & mask[1]) | mask[2]};
  }

  static ShortKey of_unpadded(Text key) {
    char padded[sizeof(ShortKey)] = {};
    std::copy(key.begin(), key.end(), padded);
    return of(padded, key.size());
  }

  GPUMR_INLINE std::uint64_t hash() const { return mix(low, high); }
  GPUMR_INLINE bool empty() const { return high == 0; }
  GPUMR_INLINE bool operator==(const ShortKey& other) const {
    return ((low ^ other.low) | (high ^ other.high)) == 0;
  }
};

template <class Value>
struct ShortSlot {
  ShortKey key;
  char value[sizeof(Value)];
};

// Appends the ShortSlots that are not empty to a log.
void pack_slots(std::span<const char> slots, std::size_t slot_bytes, std::size_t value_bytes,
                RecordLog& log, PagePool& pool);

template <class Job>
class ShortKeys {
 public:
  using Value = typename Job::Value;
  using Slot = ShortSlot<Value>;
  // Larger values would crowd the keys out of the cache; LongKeys takes them.
  static constexpr bool kEnabled = sizeof(Slot) <= 128;

  // A record and the slot that it will try next.
  struct Probe {
    Slot record;
    Slot* slot;
  };

  // What a loop over records keeps in registers.
  struct Cursor {
    Slot* cache;
    std::uint64_t mask;
    Probe* next;
    Probe* end;
  };

  ShortKeys(const Job& job, Collector& collector)
      : job_(job),
        collector_(collector),
        cache_(cache_slots(collector.setup())),
        batches_(kEnabled ? collector.shard_count() * kBatch : 0),
        filled_(collector.shard_count()) {
    std::memset(static_cast<void*>(cache_.data()), 0, cache_.size() * sizeof(Slot));
  }

  Cursor open() {
    return {cache_.data(), (cache_.size() - 1) & collector_.hash_mask(), staged_.begin(),
            staged_.end()};
  }

  GPUMR_INLINE void add(Cursor& cursor, const ShortKey key, const Value& value) {
    Slot* slot = &cursor.cache[key.hash() & cursor.mask];
    __builtin_prefetch(slot, 1);
    cursor.next->record.key = key;
    store(cursor.next->record.value, value);
    cursor.next->slot = slot;
    if (++cursor.next == cursor.end) [[unlikely]] {
      pass_through_cache(staged_);
      cursor.next = staged_.data();
    }
  }

  void close(const Cursor& cursor) { pass_through_cache({staged_.data(), cursor.next}); }

  // The last call.
  void flush() {
    if (kEnabled) deal(cache_);
    for (std::size_t shard = 0; shard < filled_.size(); ++shard) send(shard);
  }

 private:
  // A ready-made combiner of integers is safe, and cheap, to call on another key's value.
  static constexpr bool kBranchless =
      !std::is_void_v<typename Job::Combiner> && std::is_integral_v<Value>;
  static constexpr std::size_t kBatch = std::clamp<std::size_t>(kSlotsPerPage<Slot> / 8, 1, 160);
  static constexpr std::size_t kStaged = 128;
  static constexpr std::size_t kCacheBytes = 400 * kKiB;  // leaves half of L2 to the text

  static std::size_t cache_slots(const BackendSetup& setup) {
    const Tuning& tuning = setup.context->tuning();
    if (!kEnabled || tuning.no_table || tuning.table_slots != 0) return 1;
    const std::size_t bytes = setup.expected_bytes == 0 ? kCacheBytes : setup.expected_bytes / 8;
    return std::bit_floor(std::min(bytes, kCacheBytes) / sizeof(Slot) + 1);
  }

  // `combine(a, b)` where `both` is all ones, and `a` where it is zero.
  GPUMR_INLINE Value combine_if(std::uint64_t both, Value a, Value b) const {
    const Value identity = Job::Combiner::template identity<Value>();
    return job_.combine(a, static_cast<Value>((b & both) | (identity & ~both)));
  }

  // Swaps each record with what its slot held, which is dealt on unless it was the same key.
  //
  // Here and in insert(), the loop that reads slots stores only to addresses that it knew before.
  // A load that may alias waits for all earlier stores' addresses, so one that depended on a slot
  // would let only one slot be read at a time, which takes three times as long.
  __attribute__((noinline)) void pass_through_cache(std::span<Probe> staged) {
    for (Probe& probe : staged) {
      Slot& slot = *probe.slot;
      const ShortKey key = probe.record.key;
      const ShortKey old = slot.key;
      const auto value = load<Value>(probe.record.value);
      if constexpr (kBranchless) {
        const std::uint64_t hit = -static_cast<std::uint64_t>(old == key);
        const auto old_value = load<Value>(slot.value);
        slot.key = key;
        store(slot.value, combine_if(hit, value, old_value));
        probe.record.key = {old.low, old.high & ~hit};
        store(probe.record.value, old_value);
      } else if (old == key) {
        store(slot.value, job_.combine(load<Value>(slot.value), value));
        probe.record.key = {};
      } else {
        std::swap(slot, probe.record);
      }
    }
    Slot* evicted = evicted_.data();
    for (const Probe& probe : staged) {
      *evicted = probe.record;
      evicted += static_cast<std::size_t>(!probe.record.key.empty());
    }
    deal({evicted_.data(), evicted});
  }

  __attribute__((noinline)) void deal(std::span<const Slot> records) {
    const std::uint64_t mask = collector_.hash_mask();
    for (const Slot& record : records) {
      const std::size_t shard = collector_.shard_of(record.key.hash() & mask);
      batches_[shard * kBatch + filled_[shard]] = record;
      filled_[shard] += static_cast<std::uint32_t>(!record.key.empty());
      if (filled_[shard] == kBatch) send(shard);
    }
  }

  __attribute__((noinline)) void send(std::size_t index) {
    const std::span<const Slot> batch(&batches_[index * kBatch], std::exchange(filled_[index], 0));
    if (batch.empty()) return;
    collector_.add_batch(
        index, kShortKeys, batch.size(),
        [&](Shard& shard) {
          shard.slots[kShortKeys].template grow<Slot>(
              collector_.pool(), [&](std::span<Slot> old) { refill(shard, old); });
          insert(shard, batch);
        },
        [&](Shard& shard) { append(shard, batch); });
  }

  void refill(Shard& shard, std::span<Slot> old) {
    std::size_t count = 0;
    for (const Slot slot : old) {
      old[count] = slot;
      count += static_cast<std::size_t>(!slot.key.empty());
    }
    shard.slots[kShortKeys].keys -= count;
    insert(shard, old.first(count));
  }

  // In rounds: every record tries one slot, and those that met another key try the next one.
  void insert(Shard& shard, std::span<const Slot> records) {
    SlotPages& table = shard.slots[kShortKeys];
    const std::uint64_t mask = collector_.hash_mask();
    std::span<Probe> left(probes_.data(), records.size());
    std::span<Probe> spare(retries_);
    for (std::size_t at = 0; at < records.size(); ++at) {
      Slot* slot = table.home<Slot>(collector_.within_shard(records[at].key.hash() & mask));
      __builtin_prefetch(slot, 1);
      __builtin_prefetch(slot + 2, 1);
      left[at] = {records[at], slot};
    }
    std::size_t added = 0;
    for (std::size_t round = 0; !left.empty() && round < kMostProbes; ++round) {
      for (Probe& probe : left) added += try_slot(probe);
      Probe* retry = spare.data();
      for (const Probe& probe : left) {
        *retry = {probe.record, next_slot(probe.slot)};
        retry += static_cast<std::size_t>(!probe.record.key.empty());
      }
      spare = std::exchange(left, {spare.data(), retry});
    }
    table.keys += added;
    for (const Probe& probe : left) {
      shard.repeats = true;
      append(shard, {&probe.record, 1});
    }
  }

  // Empties the record's key if the slot took it. Returns 1 if the slot was empty.
  GPUMR_INLINE std::size_t try_slot(Probe& probe) const {
    Slot& slot = *probe.slot;
    const ShortKey key = probe.record.key;
    const ShortKey old = slot.key;
    const auto value = load<Value>(probe.record.value);
    if constexpr (kBranchless) {
      const std::uint64_t hit = -static_cast<std::uint64_t>(old == key);
      const std::uint64_t empty = -static_cast<std::uint64_t>(old.empty());
      slot.key = {old.low | (key.low & empty), old.high | (key.high & empty)};
      store(slot.value,
            static_cast<Value>(combine_if(hit, load<Value>(slot.value), value) | (value & empty)));
      probe.record.key.high = key.high & ~(hit | empty);
    } else if (old == key || old.empty()) {
      store(slot.value, old.empty() ? value : job_.combine(load<Value>(slot.value), value));
      slot.key = key;
      probe.record.key = {};
    }
    return static_cast<std::size_t>(old.empty());
  }

  void append(Shard& shard, std::span<const Slot> records) {
    pack_slots({reinterpret_cast<const char*>(records.data()), records.size_bytes()}, sizeof(Slot),
               sizeof(Value), shard.log, collector_.pool());
  }

  const Job& job_;
  Collector& collector_;
  Buffer<Slot> cache_;
  Buffer<Probe> staged_{kEnabled ? kStaged : 0};
  Buffer<Slot> evicted_{kEnabled ? kStaged : 0};
  Buffer<Slot> batches_;
  std::vector<std::uint32_t> filled_;
  Buffer<Probe> probes_{kSlotsPerPage<Slot>};
  Buffer<Probe> retries_{kSlotsPerPage<Slot>};
};

}  // namespace gpumr::cpu
