// How the device holds a key, and how such keys sort. The host reads these definitions too.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/hash.hpp"
#include "gpumr/kernels/portable.hpp"
#include "gpumr/kernels/rounding.hpp"
#include "gpumr/kernels/text.hpp"

// For a loop over a key's words. Unrolled, it takes registers from the map kernels' common path.
#ifdef __CUDA_ARCH__
#define GPUMR_ROLLED _Pragma("unroll 1")
#else
#define GPUMR_ROLLED
#endif

namespace gpumr::gpu {

using Word = unsigned long long;  // the type of CUDA's 64-bit atomics
inline constexpr std::uint32_t kWordBytes = sizeof(Word);

GPUMR_HD constexpr std::size_t words_for(std::size_t bytes) { return divide_up(bytes, kWordBytes); }

// A short key is its own bytes, filled with zeros, and its length in the last of the 16. Any other
// is far: `head` is its hash and `tail` says where it is in the arena, whose words are filled with
// zeros too. Zero means unclaimed in either word, so a key is far unless it has at most 15 bytes
// and one of the first 8 is not NUL.
struct alignas(16) SlotKey {
  static constexpr std::uint32_t kMostShortBytes = 15;
  static constexpr Word kFar = Word{1} << 63;
  static constexpr int kLengthBits = 30;
  static constexpr Word kMostArenaWords = kFar >> kLengthBits;

  Word head;
  Word tail;
};

GPUMR_HD constexpr Word far_tail(Word arena_word, std::uint32_t length) {
  return SlotKey::kFar | arena_word << SlotKey::kLengthBits | length;
}
GPUMR_HD constexpr bool is_far(Word tail) { return (tail & SlotKey::kFar) != 0; }
GPUMR_HD constexpr Word arena_word_of(Word tail) {
  return (tail & ~SlotKey::kFar) >> SlotKey::kLengthBits;
}
GPUMR_HD constexpr std::uint32_t length_of(Word tail) {
  return static_cast<std::uint32_t>(is_far(tail) ? tail % (Word{1} << SlotKey::kLengthBits)
                                                 : tail >> 56);
}
GPUMR_HD GPUMR_INLINE Word hash_of(const SlotKey& key) {
  return is_far(key.tail) ? key.head >> 1 : mix(key.head, key.tail);
}
// Where a hash's probes start in a table.
GPUMR_HD constexpr std::uint32_t home_slot(Word hash, std::uint32_t slots) {
  return static_cast<std::uint32_t>((hash & 0xffffffff) * slots >> 32);
}
// The key's bytes: in the arena, or in `key` itself.
GPUMR_HD GPUMR_INLINE const Word* words_of(const SlotKey& key, const Word* arena) {
  return is_far(key.tail) ? arena + arena_word_of(key.tail) : &key.head;
}

// A key anywhere in memory, read as words filled with zeros.
struct KeyBytes {
  const char* data;
  std::uint32_t size;
  bool in_buffer;  // then the aligned words that hold its bytes may be read whole

  GPUMR_HD GPUMR_INLINE std::uint32_t words() const { return divide_up(size, kWordBytes); }

  GPUMR_HD GPUMR_INLINE Word word(std::uint32_t at) const {
    if (at * kWordBytes >= size) return 0;
    const char* from = data + at * kWordBytes;
    const std::uint32_t rest = size - at * kWordBytes;
    const std::uint32_t bytes = rest < kWordBytes ? rest : kWordBytes;
    Word word = 0;
    if (!in_buffer) {
      for (std::uint32_t byte = bytes; byte-- > 0;) {
        word = word << 8 | static_cast<std::uint8_t>(from[byte]);
      }
      return word;
    }
    const auto skew = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(from) % kWordBytes);
    const auto* aligned = reinterpret_cast<const Word*>(from - skew);
    word = aligned[0] >> 8 * skew;
    if (skew + bytes > kWordBytes) word |= aligned[1] << (64 - 8 * skew);
    return word & ~Word{0} >> 8 * (kWordBytes - bytes);
  }

  // Zero in `head` if the key is far.
  GPUMR_HD GPUMR_INLINE SlotKey as_short() const {
    if (size > SlotKey::kMostShortBytes) return {0, 0};
    return {word(0), word(1) | Word{size} << 56};
  }

  GPUMR_HD GPUMR_INLINE void copy_to(Word* out) const {
    GPUMR_ROLLED
    for (std::uint32_t at = 0; at < words(); ++at) out[at] = word(at);
  }
};

// A slot holds a SlotKey, a value and, if the value's combiner is opaque, a lock.
struct SlotLayout {
  std::uint32_t value_offset;
  std::uint32_t value_bytes;
  std::uint32_t lock_offset;
  std::uint32_t bytes;

  template <class Value>
  GPUMR_HD static constexpr SlotLayout of(bool locked) {
    constexpr std::uint32_t kAlign = alignof(Value) > 16 ? alignof(Value) : 16;
    constexpr std::uint32_t kLock = kAlign + round_up(sizeof(Value), 4);
    return {kAlign, sizeof(Value), kLock, round_up(kLock + (locked ? 4 : 0), kAlign)};
  }
};

// The records on the device. Slots are numbered through the table and then the log, which takes
// what the table gives up. A slot is taken if its tail is not zero.
struct Slots {
  char* table;
  char* log;
  Word* arena;
  std::uint32_t table_slots;
  SlotLayout layout;

  GPUMR_HD GPUMR_INLINE char* at(std::uint32_t slot) const {
    return slot < table_slots ? table + std::size_t{slot} * layout.bytes
                              : log + std::size_t{slot - table_slots} * layout.bytes;
  }
  GPUMR_HD GPUMR_INLINE SlotKey& key(std::uint32_t slot) const {
    return *reinterpret_cast<SlotKey*>(at(slot));
  }
  template <class Value = char>
  GPUMR_HD GPUMR_INLINE Value& value(std::uint32_t slot) const {
    return *reinterpret_cast<Value*>(at(slot) + layout.value_offset);
  }
  GPUMR_HD GPUMR_INLINE Text text(std::uint32_t slot) const {
    const SlotKey& held = key(slot);
    return {reinterpret_cast<const char*>(words_of(held, arena)), length_of(held.tail)};
  }
};

GPUMR_HD GPUMR_INLINE Word big_endian(Word word) {
#ifdef __CUDA_ARCH__
  return Word{__byte_perm(static_cast<unsigned>(word), 0, 0x0123)} << 32 |
         __byte_perm(static_cast<unsigned>(word >> 32), 0, 0x0123);
#else
  return __builtin_bswap64(word);
#endif
}

// The first 16 bytes of a PartitionPrefix and its key, as big-endian numbers, and the key's tail,
// which settles ties.
struct SortKey {
  Word first;
  Word second;
  Word tail;
};

GPUMR_HD inline SortKey sort_key(const SlotKey& key, const Word* arena, Word partition,
                                 std::size_t prefix_bytes) {
  const std::uint32_t length = length_of(key.tail);
  const Word* words = arena + (is_far(key.tail) ? arena_word_of(key.tail) : 0);
  const Word first = length > 0 ? big_endian(is_far(key.tail) ? words[0] : key.head) : 0;
  const Word second =
      length > kWordBytes ? big_endian(is_far(key.tail) ? words[1] : key.tail << 8 >> 8) : 0;
  if (prefix_bytes == 0) return {first, second, key.tail};
  const std::size_t bits = 8 * prefix_bytes;
  return {partition << (64 - bits) | first >> bits, first << (64 - bits) | second >> bits,
          key.tail};
}

// Word 1 or later of the key with this tail.
GPUMR_HD GPUMR_INLINE Word later_word(Word tail, const Word* arena, std::uint32_t at) {
  return is_far(tail) ? arena[arena_word_of(tail) + at] : tail << 8 >> 8;
}

// Negative, zero or positive.
GPUMR_HD inline int compare(const SortKey& a, const SortKey& b, const Word* arena) {
  if (a.first != b.first) return a.first < b.first ? -1 : 1;
  if (a.second != b.second) return a.second < b.second ? -1 : 1;
  if (a.tail == b.tail) return 0;
  const std::uint32_t a_length = length_of(a.tail);
  const std::uint32_t b_length = length_of(b.tail);
  const std::uint32_t common = a_length < b_length ? a_length : b_length;
  for (std::uint32_t at = 1; at * kWordBytes < common; ++at) {
    const Word x = later_word(a.tail, arena, at);
    const Word y = later_word(b.tail, arena, at);
    if (x != y) return big_endian(x) < big_endian(y) ? -1 : 1;
  }
  return static_cast<int>(a_length) - static_cast<int>(b_length);
}

}  // namespace gpumr::gpu
