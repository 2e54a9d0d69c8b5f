// The Sink (byte_job.hpp) of a GPU thread: the hot keys, then the table, then the log.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "gpumr/kernels/hot_keys.cuh"

namespace gpumr::gpu {

template <class Job>
inline constexpr SlotLayout kSlotLayout =
    SlotLayout::of<typename Job::Value>(std::is_void_v<typename Job::Combiner>);

// Every thread of a block makes one, and closes it.
template <class Job>
class DeviceSink {
 public:
  using Value = typename Job::Value;

  GPUMR_DEVICE DeviceSink(const Job& job, const MapTarget& target) : job_(job), target_(target) {
    if constexpr (kHasHotKeys) block_shared<HotKeys<Job>>().clear();
    for (unsigned at = threadIdx.x; at < kTotals; at += kMapThreads) totals()[at] = 0;
    __syncthreads();
  }

  // Calls `emit`, which makes the calls of one record, and passes over the first `done` of them.
  // On a stall it returns false, with `done` brought up to date.
  template <class Emit>
  GPUMR_DEVICE bool take(Text record, std::uint32_t offset, Word& done, const Emit& emit) {
    record_ = record;
    offset_ = offset;
    skipped_ = done;
    calls_ = 0;
    emit();
    done = stalled_ ? calls_ - 1 : 0;
    return !stalled_;
  }
  GPUMR_DEVICE bool stalled() const { return stalled_; }

  GPUMR_DEVICE void add(Text key, const Value& value) {
    if (!next_call()) return;
    const bool in_record = reinterpret_cast<std::uintptr_t>(key.data()) -
                               reinterpret_cast<std::uintptr_t>(record_.data()) <=
                           record_.size();
    insert({key.data(), static_cast<std::uint32_t>(key.size()), in_record}, 0, value);
  }

  template <class Builder>
  GPUMR_DEVICE void add_built(const Builder& builder, const Value& value) {
    if (!next_call()) return;
    const auto size = static_cast<std::uint32_t>(builder.size());
    Word local[kLocalKeyWords];
    Word* words = local;
    Word tail = 0;
    if (size > sizeof(local)) {
      tail = reserve_far_key(target_, size);
      if (tail == 0) return stall(size);
      words = target_.slots.arena + arena_word_of(tail);
    }
    words[size == 0 ? 0 : (size - 1) / kWordBytes] = 0;
    builder.write(reinterpret_cast<char*>(words));
    insert({reinterpret_cast<const char*>(words), size, true}, tail, value);
  }

  GPUMR_DEVICE void count(int counter, std::int64_t amount) {
    if (next_call()) add_to_total(kCounters + counter, static_cast<Word>(amount));
  }

  GPUMR_DEVICE void fail(Fault fault) {
    raise(kFirstFault, ~(Word{offset_} << 8 | static_cast<Word>(fault)));
  }

  GPUMR_DEVICE void close() {
    if (records_ != 0) add_to_total(kRecords, records_);
    __syncthreads();
    if constexpr (kHasHotKeys) block_shared<HotKeys<Job>>().flush(job_, target_.slots);
    for (unsigned at = threadIdx.x; at < kTotals; at += kMapThreads) {
      if (totals()[at] != 0) atomicAdd(target_.status + kRecords + at, totals()[at]);
    }
  }

 private:
  static constexpr bool kOpaque = std::is_void_v<typename Job::Combiner>;
  static constexpr bool kHasHotKeys = sizeof(Value) <= 256;
  static constexpr std::size_t kLocalKeyWords = 16;
  static constexpr unsigned kTotals = kCounters - kRecords + Job::kCounters;

  struct Totals {
    Word words[kTotals];
  };

  GPUMR_DEVICE static Word* totals() { return block_shared<Totals>().words; }
  GPUMR_DEVICE static void add_to_total(int status, Word amount) {
    add_by_halves(totals()[status - kRecords], amount);
  }
  GPUMR_DEVICE void raise(Status status, Word value) const {
    atomic_combine<Scope::device, Max>(target_.status[status], value);
  }

  GPUMR_DEVICE bool next_call() { return !stalled_ && calls_++ >= skipped_; }
  GPUMR_DEVICE void stall(std::uint32_t key_bytes) {
    stalled_ = true;
    raise(kWantedWords, words_for(key_bytes) + 1);
  }

  // `tail` is the key's if its bytes are in the arena already.
  GPUMR_DEVICE void insert(KeyBytes key, Word tail, const Value& value) {
    Probe probe(key, target_.hash_mask);
    if (tail != 0) probe.key.tail = tail;
    if (combine_or_append(probe, value)) {
      ++records_;
    } else {
      stall(key.size);
    }
  }

  GPUMR_DEVICE bool combine_or_append(Probe& probe, const Value& value) {
    [[maybe_unused]] bool vacant = false;
    if constexpr (kHasHotKeys) {
      if (target_.uses_hot_keys) {
        auto& hot = block_shared<HotKeys<Job>>();
        const std::uint32_t entry = hot.find(probe, target_.slots.arena);
        if (entry < HotKeys<Job>::kVacant) {
          hot.add(job_, entry, value);
          return true;
        }
        vacant = entry == HotKeys<Job>::kVacant;
      }
    }

    bool is_new = false;
    std::uint32_t slot = find_in_table(target_, probe, is_new);
    if (is_new) {
      add_to_total(kTableKeys, 1);
      if (probe.far) add_to_total(kTableWords, probe.bytes.words());
    }
    if (slot != kNoSlot && combine_in_table(probe, slot, vacant, value)) return true;

    slot = append_to_log(target_, probe);
    if (slot == kNoSlot) return false;
    target_.slots.value<Value>(slot) = value;
    // An opaque key gets its entry here, once it has found its slot locked and so proved hot.
    if constexpr (kHasHotKeys) {
      if (vacant) block_shared<HotKeys<Job>>().admit(probe, slot);
    }
    return true;
  }

  GPUMR_DEVICE bool combine_in_table([[maybe_unused]] const Probe& probe, std::uint32_t slot,
                                     [[maybe_unused]] bool vacant, const Value& value) {
    constexpr SlotLayout kLayout = SlotLayout::of<Value>(kOpaque);
    char* held = target_.slots.table + std::size_t{slot} * kLayout.bytes;
    auto& into = *reinterpret_cast<Value*>(held + kLayout.value_offset);
    if constexpr (kOpaque) {
      auto& lock = *reinterpret_cast<unsigned*>(held + kLayout.lock_offset);
      return try_combine<Scope::device>(job_, lock, into, value);
    } else {
      // At the start of a launch all threads may miss one key, and must not all add to its slot.
      auto& hot = block_shared<HotKeys<Job>>();
      if (const std::uint32_t entry = vacant ? hot.admit(probe, slot) : kNoSlot; entry != kNoSlot) {
        hot.add(job_, entry, value);
      } else {
        atomic_combine<Scope::device, typename Job::Combiner>(into, value);
      }
      return true;
    }
  }

  const Job& job_;
  const MapTarget& target_;
  Text record_;
  std::uint32_t offset_ = 0;
  Word skipped_ = 0;
  Word calls_ = 0;
  Word records_ = 0;
  bool stalled_ = false;
};

}  // namespace gpumr::gpu
