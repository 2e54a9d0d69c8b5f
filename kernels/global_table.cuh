// Finds or makes a key's slot in device memory. No thread waits for another, and any step may give
// up: the table only absorbs repeats, and the shuffle decides which keys are equal.
#pragma once

#include <cstdint>

#include "gpumr/kernels/intrinsics.cuh"
#include "gpumr/kernels/map_arguments.cuh"

namespace gpumr::gpu {

inline constexpr std::uint32_t kNoSlot = ~0U;

// A key on its way to a slot.
struct Probe {
  KeyBytes bytes;
  SlotKey key;  // the tail of a far key is zero until its bytes are in the arena
  Word hash;
  bool far;

  GPUMR_DEVICE Probe(KeyBytes key_bytes, Word hash_mask)
      : bytes(key_bytes), key(key_bytes.as_short()), hash(bytes.size), far(key.head == 0) {
    if (far) {
      GPUMR_ROLLED
      for (std::uint32_t at = 0; at < bytes.words(); ++at) hash = mix(hash, bytes.word(at));
      key = {(hash & hash_mask) << 1 | 1, 0};
    }
    hash = (far ? key.head >> 1 : mix(key.head, key.tail)) & hash_mask;
  }

  // Whether a slot with the same head and this tail holds the same key.
  GPUMR_DEVICE bool matches(Word tail, const Word* arena) const {
    if (!far) return tail == key.tail;
    if (!is_far(tail) || length_of(tail) != bytes.size) return false;
    const Word* other = arena + arena_word_of(tail);
    Word difference = 0;
    GPUMR_ROLLED
    for (std::uint32_t at = 0; at < bytes.words(); ++at) difference |= other[at] ^ bytes.word(at);
    return difference == 0;
  }
};

// Returns the tail of a far key of this size, or zero if the arena is full.
GPUMR_DEVICE Word reserve_far_key(const MapTarget& target, std::uint32_t size) {
  const Word first = reserve(target.status + kArenaUsed, words_for(size));
  return first + words_for(size) <= target.arena_words ? far_tail(first, size) : 0;
}

// Gives the probe its tail, unless the arena is full.
GPUMR_DEVICE bool place_bytes(const MapTarget& target, Probe& probe) {
  if (probe.key.tail != 0) return true;
  probe.key.tail = reserve_far_key(target, probe.bytes.size);
  if (probe.key.tail == 0) return false;
  probe.bytes.copy_to(target.slots.arena + arena_word_of(probe.key.tail));
  return true;
}

// A slot is claimed head first, and whoever then sets its tail decides its key. On success the
// probe has the slot's tail.
GPUMR_DEVICE std::uint32_t find_in_table(const MapTarget& target, Probe& probe, bool& is_new) {
  const Slots& slots = target.slots;
  std::uint32_t at = home_slot(probe.hash, slots.table_slots);
  for (std::uint32_t tries = target.probes; tries > 0;
       --tries, at = at + 1 == slots.table_slots ? 0 : at + 1) {
    auto& slot = *reinterpret_cast<SlotKey*>(slots.table + std::size_t{at} * slots.layout.bytes);
    Word head = 0;
    Word tail = 0;
    load_pair_relaxed(&slot.head, head, tail);
    if (head == 0) head = atomicCAS(&slot.head, 0, probe.key.head);
    if (head != 0 && head != probe.key.head) continue;
    if (tail == 0) {
      if (!place_bytes(target, probe)) break;
      tail = probe.far ? atomically<Scope::device>(slot.tail).claim_release(probe.key.tail)
                       : atomicCAS(&slot.tail, 0, probe.key.tail);
      is_new = tail == 0;
      if (is_new) return at;
    }
    // Acquiring empties the multiprocessor's cache, so it is kept for bytes of this launch.
    if (probe.far && is_far(tail) && arena_word_of(tail) >= target.settled_words) {
      tail = atomically<Scope::device>(slot.tail).load_acquire();
    }
    if (probe.matches(tail, slots.arena)) {
      probe.key.tail = tail;
      return at;
    }
  }
  return kNoSlot;
}

// Returns a new slot with the key, for the caller to fill with a value.
GPUMR_DEVICE std::uint32_t append_to_log(const MapTarget& target, Probe& probe) {
  if (!place_bytes(target, probe)) return kNoSlot;
  const Word at = reserve(target.status + kLogUsed, 1);
  if (at >= target.log_slots) return kNoSlot;
  const auto slot = static_cast<std::uint32_t>(target.slots.table_slots + at);
  target.slots.key(slot) = probe.key;
  return slot;
}

}  // namespace gpumr::gpu
