// Combines keys that fit in their slots, which are nearly all words, with almost no branch that
// depends on them.
//
// Each thread has a cache in which a key always takes its slot. What it evicts waits in a batch for
// its shard. Batches are large, so that their records share the table's pages: on a virtual
// machine, translating an address costs as much as fetching it.
//
// The loops that read slots store only to addresses that they knew before. Where loads may not pass
// a store whose address is unknown, as on many virtual machines, they would otherwise read one slot
// at a time, which takes three times as long.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "gpumr/host/cpu/collector.hpp"
#include "gpumr/host/cpu/inline_slot.hpp"

namespace gpumr::cpu {

// One thread's.
template <class Job, class Key>
class InlineKeys {
 public:
  using Value = typename Job::Value;
  using Slot = InlineSlot<Key, Value>;

  // A record and its slot in the cache.
  struct Staged {
    Slot record;
    Slot* slot;
  };

  // What a loop over records keeps in registers.
  struct Cursor {
    Slot* cache;
    std::uint64_t mask;
    Staged* next;
    Staged* end;
  };

  InlineKeys(const Job& job, Collector& collector)
      : job_(job),
        collector_(collector),
        cache_(cache_slots(collector.setup())),
        batches_(collector.shard_count()) {
    lay_out_batches(collector.first_batch_bytes(Key::kKind));
    std::memset(static_cast<void*>(cache_.data()), 0, cache_.size() * sizeof(Slot));
    cursor = {cache_.data(), (cache_.size() - 1) & collector.hash_mask(), staged_.begin(),
              staged_.end()};
  }

  // A loop may add through a copy, and must then store it back.
  Cursor cursor;

  GPUMR_INLINE void add(Cursor& at, const Key key, const Value& value) {
    Slot* slot = &at.cache[cache_hash(key) & at.mask];
    __builtin_prefetch(slot, 1);
    at.next->record.key = key;
    at.next->record.value = value;
    at.next->slot = slot;
    if (++at.next == at.end) [[unlikely]] {
      pass_through_cache(kGroup);
      at.next -= kGroup;
    }
  }

  // The last call.
  void flush() {
    pass_through_cache(cursor.next - staged_.data());
    for (const Slot& slot : cache_) {
      if (!slot.empty()) deal(slot, collector_.hash_mask(), batches_.size() - 1);
    }
    send_all();
  }

 private:
  struct Batch {
    Slot* next;
    Slot* end;
  };
  // A record and the table's slot that it will try next.
  struct Probe {
    const Slot* record;
    Slot* slot;
  };

  static constexpr bool kReadyMade = !std::is_void_v<typename Job::Combiner>;
  // Such a combiner is cheap, and safe to call for nothing.
  static constexpr bool kBranchless =
      std::is_integral_v<Value> && (kReadyMade || std::is_unsigned_v<Value>);
  // Records go through a loop in groups, so that a set of them is a word of bits.
  static constexpr std::size_t kGroup = 64;
  static constexpr std::size_t kAhead = 40;         // slots that are fetched before they are tried
  static constexpr std::size_t kRoundsPerSize = 6;  // of all batches, before they grow
  // Together they leave half of L2 to the text and the tables.
  static constexpr std::size_t kMostCacheSlots =
      std::bit_floor((Key::kKind == kShortKeys ? 400 : 100) * kKiB / sizeof(Slot));

  static std::size_t cache_slots(const BackendSetup& setup) {
    const Tuning& tuning = setup.context->tuning();
    if (tuning.no_table || tuning.table_slots != 0) return 1;
    if (setup.expected_bytes == 0) return kMostCacheSlots;
    return std::min(kMostCacheSlots, std::bit_floor(setup.expected_bytes / 8 / sizeof(Slot) + 1));
  }

  // Quicker than the key's own hash, and good enough where a collision only evicts.
  GPUMR_INLINE static std::uint64_t cache_hash(const Key& key) {
    std::uint64_t hash = 0;
    each_word(key, [&](int at) { hash = (hash + key.words[at]) * 0x9E37'79B9'7F4A'7C15; });
    return hash >> (64 - std::countr_zero(kMostCacheSlots));
  }

  // `a` where `mask` is all ones, and `b` where it is zero.
  GPUMR_INLINE static Value select(std::uint64_t mask, Value a, Value b) {
    return static_cast<Value>((a & mask) | (b & ~mask));
  }

  // `value`, combined with `held` where `hit` is all ones.
  GPUMR_INLINE Value combined(std::uint64_t hit, Value held, Value value) const {
    if constexpr (kReadyMade) {
      return job_.combine(value, select(hit, held, Job::Combiner::template identity<Value>()));
    } else {
      return select(hit, job_.combine(value, select(hit, held, value)), value);
    }
  }

  // Swaps each staged record with what its slot held, which is dealt on unless it was the same key.
  __attribute__((noinline)) void pass_through_cache(std::size_t count) {
    Staged* const end = staged_.data() + count;
    std::uint64_t evicted = 0;  // from the last record backwards
    for (Staged* probe = staged_.data(); probe != end; ++probe) {
      Slot& slot = *probe->slot;
      const bool hit = same_words(slot.key, probe->record.key);
      const Value held = slot.value;
      const Value value = probe->record.value;
      if constexpr (kBranchless) {
        const auto old = load<Key>(&slot.key);
        store(&slot.key, probe->record.key);
        slot.value = combined(-static_cast<std::uint64_t>(hit), held, value);
        store(&probe->record.key, old);
        probe->record.value = held;
      } else if (hit) {
        slot.value = job_.combine(held, value);
      } else {
        std::swap(slot, probe->record);
      }
      evicted = 2 * evicted + static_cast<std::uint64_t>(!hit);
    }
    const std::uint64_t hash_mask = collector_.hash_mask();
    const std::size_t shard_mask = batches_.size() - 1;
    for (; evicted != 0; evicted &= evicted - 1) {
      const Slot& record = end[-1 - std::countr_zero(evicted)].record;
      if (!record.empty()) deal(record, hash_mask, shard_mask);
    }
  }

  GPUMR_INLINE void deal(const Slot& record, std::uint64_t hash_mask, std::size_t shard_mask) {
    const std::size_t shard = Collector::shard_of(record.key.hash() & hash_mask, shard_mask);
    Batch& batch = batches_[shard];
    Slot* const waiting = batch.next++;
    __builtin_prefetch(reinterpret_cast<const char*>(waiting) + 128, 1);
    *waiting = record;
    if (waiting + 1 == batch.end) [[unlikely]] {
      send_full(shard);
    }
  }

  // The batches must be empty.
  void lay_out_batches(std::size_t bytes) {
    batch_bytes_ = bytes;
    batch_records_ = bytes / sizeof(Slot) | 1;  // odd, for the caches' sets
    waiting_ = Buffer<Slot>(batches_.size() * batch_records_);
    probes_.assign(batch_records_ + kAhead, {nullptr, cache_.data()});
    Slot* first = waiting_.begin();
    for (Batch& batch : batches_) {
      batch = {first, first + batch_records_};
      first = batch.end;
    }
    sends_until_growth_ = kRoundsPerSize * batches_.size();
  }

  // Batches grow as they are used, so a job pays only for as much of them as it gains from.
  __attribute__((noinline)) void send_full(std::size_t index) {
    send(index);
    if (--sends_until_growth_ != 0) return;
    const std::size_t bytes = std::min(8 * batch_bytes_, collector_.most_batch_bytes(Key::kKind));
    if (bytes <= batch_bytes_) return;
    send_all();
    lay_out_batches(bytes);
  }

  void send_all() {
    for (std::size_t shard = 0; shard < batches_.size(); ++shard) send(shard);
  }

  __attribute__((noinline)) void send(std::size_t index) {
    Slot* const first = batches_[index].end - batch_records_;
    const std::span<const Slot> batch(first, std::exchange(batches_[index].next, first));
    if (batch.empty()) return;
    collector_.add_batch(
        index, Key::kKind, batch.size(), [&](Shard& shard) { return insert(shard, batch); },
        [&](Shard& shard) { append(shard, batch); });
  }

  // In rounds: every record tries one slot, and those that met another key try the next one.
  // Returns how many keys are new.
  std::size_t insert(Shard& shard, std::span<const Slot> batch) {
    const auto hash_of = [mask = collector_.hash_mask()](const Slot& slot) {
      return slot.key.hash() & mask;
    };
    SlotPages& table = shard.tables[Key::kKind];
    table.make_room<Slot>(batch.size(), collector_.pool(), hash_of);
    const SlotPages::Directory directory = table.directory();
    Probe* const probes = probes_.data();
    Probe* end = probes;
    for (const Slot& record : batch) *end++ = {&record, directory.home<Slot>(hash_of(record))};

    std::size_t added = 0;
    for (std::size_t round = 0; end != probes && round < kMostProbes; ++round) {
      for (Probe* probe = probes; probe < std::min(probes + kAhead, end); ++probe) fetch(*probe);
      Probe* retry = probes;
      for (Probe* first = probes; first < end; first += kGroup) {
        const std::size_t count = std::min<std::size_t>(end - first, kGroup);
        std::uint64_t left = 0;
        for (Probe* probe = first; probe != first + count; ++probe) {
          fetch(probe[kAhead]);
          left = left >> 1 | std::uint64_t{!try_slot(*probe, added)} << (kGroup - 1);
        }
        for (left >>= kGroup - count; left != 0; left &= left - 1) {
          const Probe probe = first[std::countr_zero(left)];
          *retry++ = {probe.record, next_slot(probe.slot)};
        }
      }
      end = retry;
    }
    for (const Probe& probe : std::span(probes, end)) {
      shard.repeats = true;
      append(shard, {probe.record, 1});
    }
    return added;
  }

  // Past the last probe are earlier ones, or a slot of the cache.
  GPUMR_INLINE static void fetch(const Probe& probe) {
    __builtin_prefetch(probe.slot, 1);
    __builtin_prefetch(reinterpret_cast<char*>(probe.slot + 1) - 1, 1);
  }

  // Whether the slot took the record.
  GPUMR_INLINE bool try_slot(const Probe& probe, std::size_t& added) const {
    Slot& slot = *probe.slot;
    const Key key = probe.record->key;
    const Key old = slot.key;
    const Value value = probe.record->value;
    const Value held = slot.value;
    const auto hit = -static_cast<std::uint64_t>(same_words(old, key));
    const auto empty = -static_cast<std::uint64_t>(is_empty(old));
    if constexpr (kBranchless) {
      each_word(key, [&](int at) { slot.key.words[at] = old.words[at] | (key.words[at] & empty); });
      slot.value = select(hit | empty, combined(hit, held, value), held);
    } else if ((hit | empty) != 0) {
      slot.value = empty != 0 ? value : job_.combine(held, value);
      slot.key = key;
    }
    added -= empty;
    return (hit | empty) != 0;
  }

  void append(Shard& shard, std::span<const Slot> records) {
    pack_slots<Key>({reinterpret_cast<const char*>(records.data()), records.size_bytes()},
                    sizeof(Slot), sizeof(Value), shard.log, collector_.pool());
  }

  const Job& job_;
  Collector& collector_;
  Buffer<Slot> cache_;
  Buffer<Staged> staged_{kGroup};
  std::size_t batch_bytes_ = 0;
  std::size_t batch_records_ = 0;
  std::size_t sends_until_growth_ = 0;
  Buffer<Slot> waiting_;
  std::vector<Batch> batches_;  // one a shard, in `waiting_`
  std::vector<Probe> probes_;
};

}  // namespace gpumr::cpu
