#include "gpumr/host/cpu/long_keys.hpp"

#include <span>

#include "gpumr/kernels/hash.hpp"

namespace gpumr::cpu {
namespace {

constexpr std::size_t kBatchBytes = 4 * kKiB;
constexpr std::size_t kBatchRecords = 96;
constexpr std::size_t kRecentSlots = 4096;

struct LongSlot {
  std::uint64_t hash;  // within the shard
  char* record;        // in the shard's log; null in an empty slot
};

GPUMR_INLINE std::uint64_t hash_pair(std::uint64_t hash, const char* bytes) {
  return mix(load<std::uint64_t>(bytes) ^ hash, load<std::uint64_t>(bytes + 8) + hash);
}

GPUMR_INLINE std::uint64_t hash_key(Text key) {
  std::uint64_t hash = key.size();
  if (key.size() < 16) [[unlikely]] {
    char padded[16] = {};
    std::ranges::copy(key, padded);
    return hash_pair(hash, padded);
  }
  hash = hash_pair(hash, key.data());
  for (std::size_t at = 16; at + 16 < key.size(); at += 16) hash = hash_pair(hash, key.data() + at);
  return hash_pair(hash, key.end() - 16);
}

// Keys of 16 to 32 bytes are two overlapping halves, which spares them a call.
GPUMR_INLINE bool same_key(Text a, Text b) {
  if (a.size() != b.size()) return false;
  if (a.size() - 16 > 16) return a.view() == b.view();
  return ((load<__uint128_t>(a.data()) ^ load<__uint128_t>(b.data())) |
          (load<__uint128_t>(a.end() - 16) ^ load<__uint128_t>(b.end() - 16))) == 0;
}

GPUMR_INLINE char* pack(Text key, const char* value, std::size_t value_bytes, char* record) {
  store(record, static_cast<std::uint32_t>(key.size()));
  if (key.size() - 16 > 16) {
    std::ranges::copy(key, record + kSizeBytes);
  } else {
    std::memcpy(record + kSizeBytes, key.data(), 16);
    std::memcpy(record + kSizeBytes + key.size() - 16, key.end() - 16, 16);
  }
  copy_value(record + kSizeBytes + key.size(), value, value_bytes);
  return record;
}

void grow(SlotPages& table, PagePool& pool) {
  table.grow<LongSlot>(pool, [&](std::span<LongSlot> old) {
    std::size_t count = 0;
    for (const LongSlot slot : old) {
      old[count] = slot;
      count += static_cast<std::size_t>(slot.record != nullptr);
    }
    for (const LongSlot& moved : old.first(count)) {
      auto* slot = table.home<LongSlot>(moved.hash);
      while (slot->record != nullptr) slot = next_slot(slot);
      *slot = moved;
    }
  });
}

// `log_record` copies the record to the shard's log and returns the copy.
template <class LogRecord>
GPUMR_INLINE void insert(Shard& shard, std::uint64_t hash, Text key, const char* value,
                         const JobOps& ops, LogRecord&& log_record) {
  SlotPages& table = shard.slots[kLongKeys];
  auto* slot = table.home<LongSlot>(hash);
  for (std::size_t probe = 0; probe < kMostProbes; ++probe, slot = next_slot(slot)) {
    if (slot->record == nullptr) {
      *slot = {hash, log_record()};
      ++table.keys;
      return;
    }
    if (slot->hash == hash && same_key(packed_key(slot->record), key)) {
      ops.combine(ops.job, packed_value(slot->record), value);
      return;
    }
  }
  shard.repeats = true;
  log_record();
}

}  // namespace

LongKeys::LongKeys(Collector& collector)
    : collector_(collector),
      ops_(collector.ops()),
      batches_(collector.shard_count()),
      records_(batches_.size() * kBatchBytes),
      waiting_(batches_.size() * kBatchRecords),
      recent_(kRecentSlots) {}

void LongKeys::add(Text key, const char* value) {
  const std::uint64_t hash = hash_key(key) & collector_.hash_mask();
  Waiting& recent = recent_[hash % kRecentSlots];
  if (recent.hash == hash && recent.record != nullptr && same_key(packed_key(recent.record), key)) {
    ops_.combine(ops_.job, packed_value(recent.record), value);
    return;
  }
  const std::size_t bytes = kSizeBytes + key.size() + ops_.value_bytes;
  if (bytes > kBatchBytes) return add_oversized(hash, key, value);
  const std::size_t shard = collector_.shard_of(hash);
  Batch& batch = batches_[shard];
  if (batch.records == kBatchRecords || batch.bytes + bytes > kBatchBytes) send(shard);
  recent = {hash, pack(key, value, ops_.value_bytes, &records_[shard * kBatchBytes + batch.bytes])};
  waiting_[shard * kBatchRecords + batch.records++] = recent;
  batch.bytes += static_cast<std::uint32_t>(bytes);
}

void LongKeys::flush() {
  for (std::size_t shard = 0; shard < batches_.size(); ++shard) send(shard);
}

void LongKeys::send(std::size_t index) {
  const Batch batch = std::exchange(batches_[index], {});
  if (batch.records == 0) return;
  const std::span waiting(&waiting_[index * kBatchRecords], batch.records);
  for (const Waiting& sent : waiting) recent_[sent.hash % kRecentSlots] = {};
  PagePool& pool = collector_.pool();
  const auto log_record = [&](Shard& shard, const char* record) {
    return shard.log.append(record, packed_bytes(record, ops_.value_bytes), pool);
  };
  const auto insert_all = [&](Shard& shard) {
    SlotPages& table = shard.slots[kLongKeys];
    grow(table, pool);
    for (Waiting& next : waiting) {
      next.hash = collector_.within_shard(next.hash);
      __builtin_prefetch(table.home<LongSlot>(next.hash), 1);
    }
    for (const Waiting& next : waiting) {
      auto* slot = table.home<LongSlot>(next.hash);
      const char* second =
          next_slot(slot)->hash == next.hash ? next_slot(slot)->record : next.record;
      __builtin_prefetch(slot->hash == next.hash ? slot->record : second, 1);
    }
    for (const Waiting& next : waiting) {
      insert(shard, next.hash, packed_key(next.record), packed_value(next.record), ops_,
             [&] { return log_record(shard, next.record); });
    }
  };
  collector_.add_batch(index, kLongKeys, batch.records, insert_all, [&](Shard& shard) {
    for (const Waiting& next : waiting) log_record(shard, next.record);
  });
}

void LongKeys::add_oversized(std::uint64_t hash, Text key, const char* value) {
  constexpr std::size_t kMostAddedBytes = 16;  // by the engine, to sort by count
  collector_.setup().context->memory().require(
      std::max(key.size(), kMostAddedBytes) - kMostAddedBytes, MemoryBudget::kKeyShare, "a key");
  const auto log_record = [&](Shard& shard) {
    const std::size_t bytes = kSizeBytes + key.size() + ops_.value_bytes;
    return pack(key, value, ops_.value_bytes, shard.log.extend(bytes, collector_.pool()));
  };
  const auto insert_one = [&](Shard& shard) {
    grow(shard.slots[kLongKeys], collector_.pool());
    insert(shard, collector_.within_shard(hash), key, value, ops_,
           [&] { return log_record(shard); });
  };
  collector_.add_batch(collector_.shard_of(hash), kLongKeys, 1, insert_one, log_record);
}

}  // namespace gpumr::cpu
