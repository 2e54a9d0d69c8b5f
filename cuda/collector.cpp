#include "gpumr/cuda/collector.hpp"

#include <algorithm>
#include <utility>

#include "gpumr/cuda/device_run.hpp"
#include "gpumr/cuda/shuffle.hpp"
#include "gpumr/kernels/rounding.hpp"

namespace gpumr::gpu {
namespace {

constexpr std::size_t kMostProbes = 32;
// The first table has a slot for this much input, within bounds.
constexpr std::size_t kInputBytesPerSlot = 64;
constexpr std::size_t kLeastFirstSlots = 1024;
constexpr std::size_t kMostFirstSlots = std::size_t{4} << 20;
constexpr std::size_t kUnknownSizeSlots = std::size_t{1} << 16;
// A table that absorbs less than this share of the records costs more than it saves the sort.
constexpr double kLeastAbsorbed = 0.1;

bool few_repeats(std::size_t distinct, std::size_t records) {
  return static_cast<double>(distinct) > (1 - kLeastAbsorbed) * static_cast<double>(records);
}

}  // namespace

Collector::Collector(Stream& stream, const JobKernels& job, const MemoryPlan& plan, Lanes& lanes,
                     const BackendSetup& setup)
    : stream_(stream),
      job_(job),
      layout_(job.shape().layout),
      plan_(plan),
      lanes_(lanes),
      setup_(setup),
      tuning_(setup.context->tuning()),
      room_bytes_(plan.record_bytes),
      store_(stream, job.shape()),
      cursors_(stream, std::size_t{plan.map_blocks} * kMapThreads),
      status_(kCounters + job.shape().counters),
      device_status_(stream, status_.size()) {
  restart(Store(stream, job.shape()));
  shuffle(Store(stream, job.shape()), 0, job,
          1);  // fails now if the library has no code for the card
}

Collector::FirstFault Collector::map(const MapText& text) {
  const Trace trace("map");
  const std::size_t tiles = divide_up(text.size, kTileBytes);
  run(text.bounds != nullptr ? text.size : tiles * 32,
      [&](unsigned blocks, const MapTarget& target) { job_.map(stream_, blocks, target, text); });
  if (status_[kFirstFault] == 0) return {Fault::none, 0};
  return {static_cast<Fault>(~status_[kFirstFault] & 0xff), ~status_[kFirstFault] >> 8};
}

void Collector::add(const RecordBatch& batch) {
  const Trace trace("add");
  run(batch.size,
      [&](unsigned blocks, const MapTarget& target) { job_.add(stream_, blocks, target, batch); });
}

void Collector::run(std::size_t threads,
                    const std::function<void(unsigned, const MapTarget&)>& launch) {
  const auto blocks = static_cast<unsigned>(
      std::min<std::size_t>(divide_up(threads, kMapThreads), plan_.map_blocks));
  for (bool resumes = false;; resumes = true) {
    setup_.context->cancel().check();
    if (std::exchange(status_changed_, false)) {
      stream_.upload(device_status_.data(), status_.data(), device_status_.bytes());
    }
    const Capacity capacity = store_.capacity();
    const std::size_t probes = skips_table_ ? 0 : std::min(capacity.table_slots, kMostProbes);
    launch(blocks, {.slots = store_.slots(),
                    .probes = static_cast<std::uint32_t>(probes),
                    .log_slots = static_cast<std::uint32_t>(capacity.log_slots),
                    .arena_words = capacity.arena_words,
                    .settled_words = status_[kArenaUsed],
                    .hash_mask = hash_mask(tuning_.hash_bits),
                    .uses_hot_keys = !tuning_.no_table,
                    .resumes = resumes,
                    .cursors = cursors_.data(),
                    .status = device_status_.data()});
    stream_.download(status_.data(), device_status_.data(), device_status_.bytes());

    const std::size_t wanted = std::exchange(status_[kWantedWords], 0);
    const bool stalled = wanted != 0;
    status_changed_ = stalled;
    status_[kLogUsed] = std::min<Word>(status_[kLogUsed], capacity.log_slots);
    status_[kArenaUsed] = std::min<Word>(status_[kArenaUsed], capacity.arena_words);
    make_room(stalled, stalled ? wanted - 1 : 0);
    if (!stalled) return;
  }
}

void Collector::make_room(bool stalled, std::size_t wanted_words) {
  const std::size_t distinct_bytes =
      kept_bytes_ + bytes_of(status_[kTableKeys], status_[kTableWords]);
  const Capacity first = first_capacity();
  const std::size_t slack_bytes = 2 * bytes_of(first.log_slots, first.arena_words);
  if (tuning_.spill_bytes != 0 && held_bytes() >= tuning_.spill_bytes) {
    spill(shuffled());
  } else if (stalled && held_bytes() > (skips_table_ ? 4 : 2) * distinct_bytes + slack_bytes &&
             store_.capacity().fits(layout_, room_bytes_ / 2)) {
    compact();
  }
  grow_table();
  if (!stalled || grow_log_and_arena(wanted_words)) return;
  compact();
  if (grow_log_and_arena(wanted_words)) return;
  spill(shuffled());
  // One key outgrows the plan. The pool has it, or says how much is missing.
  Capacity forced = store_.capacity();
  forced.arena_words = std::max(forced.arena_words, wanted_words);
  grow(forced);
}

void Collector::grow_table() {
  const Capacity now = store_.capacity();
  if (skips_table_ || 2 * status_[kTableKeys] <= now.table_slots) return;
  const std::size_t records = status_[kRecords] - records_at_restart_;
  if (!keys_repeat_ && kept_bytes_ == 0 && records >= 4 * first_capacity().table_slots &&
      few_repeats(held_records(), records)) {
    skips_table_ = true;
    return;
  }
  const std::size_t most = tuning_.table_slots != 0 ? tuning_.table_slots : SIZE_MAX;
  const std::size_t keys = std::min<std::size_t>(held_records(), 2 * now.table_slots);
  for (const std::size_t slots :
       {std::max(3 * keys, 2 * now.table_slots), now.table_slots * 3 / 2}) {
    const Capacity grown{std::min(slots, most), now.log_slots, now.arena_words};
    if (grown.table_slots > now.table_slots && fits(grown)) return grow(grown);
  }
}

// Leaves a quarter of each free, and doubles them if it can.
bool Collector::grow_log_and_arena(std::size_t wanted_words) {
  const Capacity now = store_.capacity();
  const std::size_t slots = status_[kLogUsed] + 1;
  const std::size_t words = status_[kArenaUsed] + wanted_words;
  for (const std::size_t thirds : {6, 4}) {
    Capacity grown = now;
    if (4 * slots > 3 * now.log_slots) grown.log_slots = slots * thirds / 3 + 1;
    if (4 * words > 3 * now.arena_words) grown.arena_words = words * thirds / 3 + 1;
    if (fits(grown)) {
      grow(grown);
      return true;
    }
  }
  return false;
}

void Collector::grow(const Capacity& capacity) {
  store_.grow(capacity, status_[kLogUsed], status_[kArenaUsed], hash_mask(tuning_.hash_bits));
}

DeviceArray<Entry> Collector::shuffled() const {
  return shuffle(store_, status_[kLogUsed], job_, setup_.partitions);
}

// The distinct records stay on the device if they leave half of it free.
void Collector::compact() {
  DeviceArray<Entry> entries = shuffled();
  if (!few_repeats(entries.size(), held_records())) {
    keys_repeat_ = true;
    skips_table_ = false;
  }
  if (Capacity{0, 2 * entries.size(), 0}.fits(layout_, room_bytes_)) {
    Store packed = store_.repacked(entries);
    if (packed.capacity().fits(layout_, room_bytes_ / 2)) {
      entries = {};
      return restart(std::move(packed));
    }
  }
  spill(std::move(entries));
}

void Collector::spill(DeviceArray<Entry> entries) {
  const Trace trace("spill");
  if (entries.size() > 0) setup_.spill(*give_up(std::move(entries)));
  restart(Store(stream_, job_.shape()));
}

std::unique_ptr<Ranges> Collector::give_up(DeviceArray<Entry> entries) {
  auto run =
      std::make_unique<DeviceRun>(store_, entries, setup_.partitions, plan_.range_bytes, lanes_);
  entries = {};
  store_ = Store(stream_, job_.shape());
  // A range passes its planned size by one record at most.
  const std::size_t planned = plan_.range_bytes + 2 * layout_.bytes;
  setup_.context->memory().require(std::max(run->largest_range_bytes(), planned) - planned,
                                   MemoryBudget::kKeyShare, "a key");
  return run;
}

void Collector::restart(Store kept) {
  store_ = std::move(kept);
  const Capacity held = store_.capacity();
  status_[kLogUsed] = held.log_slots;
  status_[kArenaUsed] = held.arena_words;
  status_[kTableKeys] = status_[kTableWords] = 0;
  status_changed_ = true;
  kept_bytes_ = held_bytes();
  records_at_restart_ = status_[kRecords];
  const Capacity first = first_capacity();
  grow({first.table_slots, held.log_slots + first.log_slots, held.arena_words + first.arena_words});
}

Capacity Collector::first_capacity() const {
  const std::uint64_t expected = setup_.expected_bytes;
  std::size_t slots = expected == 0 ? kUnknownSizeSlots : expected / kInputBytesPerSlot;
  slots = std::clamp(slots, kLeastFirstSlots, kMostFirstSlots);
  if (tuning_.spill_bytes != 0) {
    slots = std::min(slots, std::max<std::size_t>(tuning_.spill_bytes / layout_.bytes, 64));
  }
  const auto capacity = [&]() -> Capacity {
    if (tuning_.no_table) return {0, slots, slots};
    const std::size_t most = tuning_.table_slots != 0 ? tuning_.table_slots : slots;
    return {std::min(slots, most), slots / 4 + 1, slots};
  };
  while (slots > 1 && !capacity().fits(layout_, room_bytes_ / 4)) slots /= 2;
  return capacity();
}

void Collector::leave_free(std::size_t bytes) {
  room_bytes_ = plan_.record_bytes - std::min(bytes, plan_.record_bytes / 8 * 7);
  if (!fits(store_.capacity())) compact();
}

MapTotals Collector::totals() const {
  return {status_[kRecords], {status_.begin() + kCounters, status_.end()}};
}

std::unique_ptr<Ranges> Collector::finish(CountFilter filter) {
  DeviceArray<Entry> entries = shuffled();
  if (!filter.keeps_all()) entries = filtered(store_, entries, filter);
  return give_up(std::move(entries));
}

}  // namespace gpumr::gpu
