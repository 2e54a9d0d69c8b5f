// Combines frequent keys, of any length, in shared memory, since atomics on one address of global
// memory run one at a time. The first keys that a block meets take the entries. Each entry stands
// for a slot that exists already, so emptying the entries cannot fail.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "gpumr/kernels/atomic_combine.cuh"
#include "gpumr/kernels/global_table.cuh"

namespace gpumr::gpu {

// Where a value of an opaque combiner stands.
enum ValueLock : unsigned { kNoValue, kLocked, kHasValue };  // NOLINT(performance-enum-size)

// Returns false if another thread holds the lock.
template <Scope kScope, class Job, class Value>
GPUMR_DEVICE bool try_combine(const Job& job, unsigned& lock, Value& into, const Value& value) {
  const unsigned before = atomically<kScope>(lock).exchange_acquire(kLocked);
  if (before == kLocked) return false;
  into = before == kHasValue ? job.combine(into, value) : value;
  atomically<kScope>(lock).store_release(kHasValue);
  return true;
}

template <class Job>
class HotKeys {
 public:
  using Value = typename Job::Value;
  static constexpr bool kOpaque = std::is_void_v<typename Job::Combiner>;
  static constexpr std::uint32_t kVacant = kNoSlot - 1;

  // The whole block calls it, and then passes a barrier.
  GPUMR_DEVICE void clear() {
    for (unsigned at = threadIdx.x; at < kEntries; at += kMapThreads) {
      heads_[at] = tails_[at] = 0;
      if constexpr (kOpaque) {
        locks_[at] = kNoValue;
      } else {
        value(at) = Job::Combiner::template identity<Value>();
      }
    }
  }

  // Returns the key's entry, or kVacant if there may be room for it, or else kNoSlot.
  GPUMR_DEVICE std::uint32_t find(const Probe& probe, const Word* arena) {
    const std::uint32_t first = home(probe);
    for (std::uint32_t at = first; at < first + kWays; ++at) {
      const Word head = atomically<Scope::block>(heads_[at]).load_relaxed();
      if (head == 0) return kVacant;
      if (head != probe.key.head) continue;
      const auto tail = atomically<Scope::block>(tails_[at]);
      if (probe.matches(probe.far ? tail.load_acquire() : tail.load_relaxed(), arena)) return at;
    }
    return kNoSlot;
  }

  // Offers an entry to a key that has this slot, which with an opaque combiner must be known to no
  // other block. Returns the key's entry, or kNoSlot.
  GPUMR_DEVICE std::uint32_t admit(const Probe& probe, std::uint32_t slot) {
    const std::uint32_t first = home(probe);
    for (std::uint32_t at = first; at < first + kWays; ++at) {
      const Word head = atomicCAS(&heads_[at], 0, probe.key.head);
      const auto tail = atomically<Scope::block>(tails_[at]);
      if (head == 0) {
        slots_[at] = slot;
        tail.store_release(probe.key.tail);
      } else if (head != probe.key.head) {
        continue;
      }
      const Word held = tail.load_relaxed();
      if (held == probe.key.tail) return at;
      // The same key is on its way in, or has its bytes in the arena twice.
      if (held == 0 || probe.far) break;
    }
    return kNoSlot;
  }

  GPUMR_DEVICE void add(const Job& job, std::uint32_t at, const Value& amount) {
    if constexpr (kOpaque) {
      const unsigned peers = __match_any_sync(__activemask(), at);
      const Value all = warp_fold(
          peers, amount, [&](const Value& a, const Value& b) { return job.combine(a, b); });
      // The lock's holder is in this block, so it runs, and it waits for nothing.
      for (bool done = lane_index() != lowest_lane(peers); !done;) {
        done = try_combine<Scope::block>(job, locks_[at], value(at), all);
      }
    } else {
      atomic_combine<Scope::block, typename Job::Combiner>(value(at), amount);
    }
  }

  // The whole block calls it, after a barrier.
  GPUMR_DEVICE void flush(const Job& job, const Slots& slots) {
    for (unsigned at = threadIdx.x; at < kEntries; at += kMapThreads) {
      if (tails_[at] == 0) continue;
      Value& into = slots.value<Value>(slots_[at]);
      if constexpr (!kOpaque) {
        atomic_combine<Scope::device, typename Job::Combiner>(into, value(at));
      } else if (locks_[at] == kHasValue) {
        into = job.combine(into, value(at));
      }
    }
  }

 private:
  struct alignas(Value) alignas(4) Cell {
    char bytes[sizeof(Value)];
  };

  // Three blocks of this size, with their tiles, leave half of a multiprocessor's cache. On an H100
  // word count ran as fast with 512 entries as with 2,048.
  static constexpr std::size_t kMostBytes = 32 * 1024;
  static constexpr std::uint32_t kWays = 2;
  static constexpr std::uint32_t kSets =
      std::min<std::size_t>(kMostBytes / (sizeof(Cell) + (kOpaque ? 24 : 20)), 1024) / kWays;
  static constexpr std::uint32_t kEntries = kSets * kWays;

  GPUMR_DEVICE static std::uint32_t home(const Probe& probe) {
    return home_slot(probe.hash >> 31, kSets) * kWays;
  }
  GPUMR_DEVICE Value& value(std::uint32_t at) { return reinterpret_cast<Value&>(cells_[at]); }

  Word heads_[kEntries];
  Word tails_[kEntries];
  Cell cells_[kEntries];
  std::uint32_t slots_[kEntries];
  unsigned locks_[kOpaque ? kEntries : 1];
};

}  // namespace gpumr::gpu
