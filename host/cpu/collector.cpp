#include "gpumr/host/cpu/collector.hpp"

#include <algorithm>
#include <bit>

#include "gpumr/host/cpu/count_filter.hpp"
#include "gpumr/host/cpu/sorted_buckets.hpp"
#include "gpumr/kernels/hash.hpp"
#include "gpumr/kernels/rounding.hpp"

namespace gpumr::cpu {
namespace {

// A table costs about a fifth of what the sort does for each record, and holds a key in twice the
// memory. It is skipped while more than this share of the records brings a new key.
constexpr double kMostNewKeys = 0.85;
constexpr std::size_t kSampleRecords = 8192;
// One thread's, for all shards. On Zen 3, real text maps 8% faster with this than with 1 MiB.
constexpr std::size_t kMostBatchesBytes = 6 * kMiB;

std::size_t shards_for(unsigned threads) {
  return std::bit_ceil(std::clamp(4 * threads, 32U, 256U));
}

template <class Key>
void pack_page(const char* page, std::size_t value_bytes, RecordLog& log, PagePool& pool) {
  const std::size_t stride = sizeof(Key) + round_up(value_bytes, 8);
  pack_slots<Key>({page, kPageBytes / stride * stride}, stride, value_bytes, log, pool);
}

std::size_t most_keys_for(const Tuning& tuning, std::size_t shards) {
  if (tuning.no_table) return 0;
  return tuning.table_slots == 0 ? SIZE_MAX : divide_up(tuning.table_slots, shards);
}

}  // namespace

Collector::Collector(const BackendSetup& setup, const JobOps& ops)
    : setup_(setup),
      ops_(ops),
      hash_mask_(gpumr::hash_mask(setup.context->tuning().hash_bits)),
      shards_(shards_for(setup.context->threads())),
      most_keys_(most_keys_for(setup.context->tuning(), shards_.size())),
      pool_(setup.context->memory()) {}

std::size_t Collector::first_batch_bytes(KeyKind kind) const {
  return std::max(most_batch_bytes(kind) / 64, kKiB / 2);
}

std::size_t Collector::most_batch_bytes(KeyKind kind) const {
  Context& context = *setup_.context;
  std::size_t bytes =
      std::min(kMostBatchesBytes, context.memory().limit() / context.threads() / 32);
  if (context.tuning().block_bytes != 0) bytes = std::min(bytes, 8 * context.tuning().block_bytes);
  return std::max(bytes / shards_.size(), kKiB) / (kind == kShortKeys ? 1 : 2);
}

// The first shard always uses its table. It sees every repeat of its keys, however far apart, so it
// tells the others whether theirs would pay. A filter needs the tables, and then saves the sort.
//
// Distinct keys spread evenly, so a shard that logs far more than the first holds has hot keys of
// its own. It goes back to its table, or their repeats would make one bucket too large to sort.
void Collector::sample(KeyKind kind, std::size_t records, std::size_t new_keys) {
  Sample& seen = samples_[kind];
  seen.records += records;
  seen.new_keys += new_keys;
  if (seen.records >= kSampleRecords && !setup_.filtered) {
    seen = {.skips = static_cast<double>(seen.new_keys) >
                     kMostNewKeys * static_cast<double>(seen.records)};
  }
  const std::size_t usual = shards_[0].tables[kind].keys;
  skip_until_[kind] = seen.skips ? usual + usual / 2 + kSampleRecords : 0;
}

bool Collector::full() const {
  const std::size_t held = pool_.resident_bytes();
  const std::size_t spill_bytes = setup_.context->tuning().spill_bytes;
  if (spill_bytes != 0) return pool_.taken_bytes() >= spill_bytes;
  // Sorting needs some room, and a small run would free too little to be worth its merge.
  const MemoryBudget& budget = setup_.context->memory();
  return budget.available() < budget.limit() / 16 && held >= budget.limit() / 6;
}

void Collector::spill(bool only_if_full) {
  const std::scoped_lock one_spill(spill_mutex_);
  if (only_if_full && !full()) return;
  std::vector<std::unique_lock<std::mutex>> locks;
  locks.reserve(shards_.size());
  for (Shard& shard : shards_) locks.emplace_back(shard.mutex);
  setup_.context->cancel().check();
  if (pool_.taken_bytes() == 0) return pool_.clear(0);
  // The next run is likely as large, and fresh pages cost a tenth of the job's time.
  const std::size_t reused_bytes = only_if_full ? pool_.taken_bytes() / 4 * 3 : 0;
  setup_.spill(*sort({}));
  pool_.clear(reused_bytes);
}

std::unique_ptr<Ranges> Collector::sort(CountFilter filter) {
  const bool repeats = std::ranges::any_of(shards_, &Shard::repeats);
  std::vector<LogPage> pages = take_records();
  if (!repeats && !filter.keeps_all()) apply_filter(filter, pages, *setup_.context);
  return sort_into_buckets(std::move(pages), pool_, ops_, setup_.partitions, *setup_.context);
}

std::vector<LogPage> Collector::take_records() {
  std::vector<std::pair<KeyKind, char*>> tables;
  for (Shard& shard : shards_) {
    for (char* page : shard.tables[kLongKeys].take_pages()) pool_.give_back(page);
    for (const KeyKind kind : {kShortKeys, kMediumKeys}) {
      for (char* page : shard.tables[kind].take_pages()) tables.emplace_back(kind, page);
    }
    std::ranges::fill(shard.skipped, 0);
    shard.repeats = false;
  }
  for (auto& limit : skip_until_) limit = std::min(limit.load(), kSampleRecords);
  Context& context = *setup_.context;
  std::vector<RecordLog> logs(context.threads());
  context.for_each(tables.size(), [&](std::size_t at, unsigned worker) {
    const auto [kind, page] = tables[at];
    const auto pack = kind == kShortKeys ? pack_page<ShortKey> : pack_page<MediumKey>;
    pack(page, ops_.value_bytes, logs[worker], pool_);
    pool_.give_back(page);
  });
  std::vector<LogPage> pages;
  for (Shard& shard : shards_) logs.push_back(std::exchange(shard.log, {}));
  for (RecordLog& log : logs) std::ranges::copy(log.take_pages(), std::back_inserter(pages));
  return pages;
}

}  // namespace gpumr::cpu
