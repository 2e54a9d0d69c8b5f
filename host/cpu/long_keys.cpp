#include "gpumr/host/cpu/long_keys.hpp"

#include <span>

#include "gpumr/kernels/hash.hpp"

namespace gpumr::cpu {
namespace {

constexpr std::size_t kBatchBytes = 4 * kKiB;
constexpr std::size_t kBatchRecords = 96;
constexpr std::size_t kRecentSlots = 4096;

struct LongSlot {
  std::uint64_t hash;
  char* record;  // in the shard's log

  bool empty() const { return record == nullptr; }
};

GPUMR_INLINE std::uint64_t hash_pair(std::uint64_t hash, const char* bytes) {
  return mix(load<std::uint64_t>(bytes) ^ hash, load<std::uint64_t>(bytes + 8) + hash);
}

// Two chains, which the processor runs side by side.
GPUMR_INLINE std::uint64_t hash_key(Text key) {
  char padded[32];
  std::uint64_t even = key.size();
  std::uint64_t odd = ~even;
  if (key.size() < 32) [[unlikely]] {
    std::fill(std::ranges::copy(key, padded).out, std::end(padded), 0);
    key = {padded, sizeof(padded)};
  }
  const auto take = [&](const char* bytes) {
    even = hash_pair(even, bytes);
    odd = hash_pair(odd, bytes + 16);
  };
  take(key.data());
  for (std::size_t at = 32; at + 32 < key.size(); at += 32) take(key.data() + at);
  take(key.end() - 32);
  return mix(even, odd);
}

// Keys of 32 to 64 bytes are two overlapping halves, which spares them a call.
constexpr std::size_t kHalfBytes = 32;

GPUMR_INLINE bool same_key(Text a, Text b) {
  if (a.size() != b.size()) return false;
  if (a.size() - kHalfBytes > kHalfBytes) return a.view() == b.view();
  const auto differ = [&](std::size_t at) {
    return load<__uint128_t>(a.data() + at) ^ load<__uint128_t>(b.data() + at);
  };
  return (differ(0) | differ(16) | differ(a.size() - 32) | differ(a.size() - 16)) == 0;
}

GPUMR_INLINE char* pack(Text key, const char* value, std::size_t value_bytes, char* record) {
  store(record, static_cast<std::uint32_t>(key.size()));
  if (key.size() - kHalfBytes > kHalfBytes) {
    std::ranges::copy(key, record + kSizeBytes);
  } else {
    std::memcpy(record + kSizeBytes, key.data(), kHalfBytes);
    std::memcpy(record + kSizeBytes + key.size() - kHalfBytes, key.end() - kHalfBytes, kHalfBytes);
  }
  copy_value(record + kSizeBytes + key.size(), value, value_bytes);
  return record;
}

void make_room(Shard& shard, std::size_t records, PagePool& pool) {
  shard.tables[kLongKeys].make_room<LongSlot>(records, pool,
                                              [](const LongSlot& slot) { return slot.hash; });
}

// `log_record` copies the record to the shard's log and returns the copy. Returns 1 for a new key.
template <class LogRecord>
GPUMR_INLINE std::size_t insert(Shard& shard, std::uint64_t hash, Text key, const char* value,
                                const JobOps& ops, LogRecord&& log_record) {
  auto* slot = shard.tables[kLongKeys].directory().home<LongSlot>(hash);
  for (std::size_t probe = 0; probe < kMostProbes; ++probe, slot = next_slot(slot)) {
    if (slot->empty()) {
      *slot = {hash, log_record()};
      return 1;
    }
    if (slot->hash == hash && same_key(packed_key(slot->record), key)) {
      ops.combine(ops.job, packed_value(slot->record), value);
      return 0;
    }
  }
  shard.repeats = true;
  log_record();
  return 0;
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
  const std::size_t shard = Collector::shard_of(hash, batches_.size() - 1);
  Batch& batch = batches_[shard];
  if (batch.records == kBatchRecords || batch.bytes + bytes > kBatchBytes) send(shard);
  char* record = pack(key, value, ops_.value_bytes, &records_[shard * kBatchBytes + batch.bytes]);
  waiting_[shard * kBatchRecords + batch.records++] = {hash, record};
  recent = {hash, record};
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
    make_room(shard, waiting.size(), pool);
    const SlotPages::Directory table = shard.tables[kLongKeys].directory();
    for (const Waiting& next : waiting) __builtin_prefetch(table.home<LongSlot>(next.hash), 1);
    for (const Waiting& next : waiting) {
      auto* slot = table.home<LongSlot>(next.hash);
      const char* second =
          next_slot(slot)->hash == next.hash ? next_slot(slot)->record : next.record;
      __builtin_prefetch(slot->hash == next.hash ? slot->record : second, 1);
    }
    std::size_t added = 0;
    for (const Waiting& next : waiting) {
      added += insert(shard, next.hash, packed_key(next.record), packed_value(next.record), ops_,
                      [&] { return log_record(shard, next.record); });
    }
    return added;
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
    make_room(shard, 1, collector_.pool());
    return insert(shard, hash, key, value, ops_, [&] { return log_record(shard); });
  };
  collector_.add_batch(Collector::shard_of(hash, batches_.size() - 1), kLongKeys, 1, insert_one,
                       log_record);
}

}  // namespace gpumr::cpu
