// Keys that are small enough to live in a table's slots, as a few words that compare without a
// branch. Only an empty slot's last word is zero.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "gpumr/host/cpu/record_log.hpp"
#include "gpumr/kernels/hash.hpp"

namespace gpumr::cpu {

// Each kind has its own tables. Long keys live in a log, and their slots point there.
enum KeyKind : std::uint8_t { kShortKeys, kMediumKeys, kLongKeys, kKeyKinds };

// Up to 15 bytes: the key, zeros, and in the last byte its size plus one.
struct ShortKey {
  static constexpr KeyKind kKind = kShortKeys;
  static constexpr std::size_t kMostBytes = 15;

  std::uint64_t words[2];

  // Reads 16 bytes.
  GPUMR_INLINE static ShortKey of_padded(Text key) {
    static constexpr auto kMasks = [] {
      std::array<std::array<std::uint64_t, kMostBytes + 1>, 3> masks{};
      for (std::size_t bytes = 0; bytes <= kMostBytes; ++bytes) {
        const __uint128_t kept = (__uint128_t{1} << 8 * bytes) - 1;
        masks[0][bytes] = static_cast<std::uint64_t>(kept);
        masks[1][bytes] = static_cast<std::uint64_t>(kept >> 64);
        masks[2][bytes] = (bytes + 1) << 56;
      }
      return masks;
    }();
    const char* data = key.data();
    asm("" : "+r"(data));  // or GCC warns of a job's own small buffer, which never comes here
    return {load<std::uint64_t>(data) & kMasks[0][key.size()],
            (load<std::uint64_t>(data + 8) & kMasks[1][key.size()]) | kMasks[2][key.size()]};
  }
  static ShortKey of(Text key) {
    char padded[sizeof(ShortKey)] = {};
    std::copy(key.begin(), key.end(), padded);
    return of_padded({padded, key.size()});
  }

  GPUMR_INLINE std::uint64_t hash() const { return mix(words[0], words[1]); }
  // Writes up to sizeof(ShortKey) bytes, and returns the key's size.
  GPUMR_INLINE std::size_t write(char* out) const {
    store(out, words);
    return ((words[1] >> 56) - 1) & kMostBytes;
  }
};

// 16 to 31 bytes: the first 16 and the last 16. They overlap, which leaves a byte for the size.
struct MediumKey {
  static constexpr KeyKind kKind = kMediumKeys;
  static constexpr std::size_t kMostBytes = 31;

  std::uint64_t words[4];

  GPUMR_INLINE static MediumKey of(Text key) {
    return {load<std::uint64_t>(key.data()), load<std::uint64_t>(key.data() + 8),
            load<std::uint64_t>(key.end() - 8),
            (load<std::uint64_t>(key.end() - 16) & ~std::uint64_t{0xFF}) | key.size()};
  }

  GPUMR_INLINE std::uint64_t hash() const {
    return mix(mix(words[0], words[1]) ^ words[2], words[3]);
  }
  GPUMR_INLINE std::size_t write(char* out) const {
    const std::size_t size = (words[3] & kMostBytes) | 16;
    store(out + size - 16, words[3]);
    store(out + size - 8, words[2]);
    store(out, words[0]);
    store(out + 8, words[1]);
    return size;
  }
};

template <class Key>
GPUMR_INLINE bool is_empty(const Key& key) {
  return key.words[std::size(key.words) - 1] == 0;
}

// Calls `visit` with the index of each of a key's words, unrolled at any level of optimisation.
template <class Key, class Visit>
GPUMR_INLINE void each_word(const Key& /*key*/, Visit visit) {
  visit(0);
  visit(1);
  if constexpr (Key::kKind == kMediumKeys) {
    visit(2);
    visit(3);
  }
}

template <class Key>
GPUMR_INLINE bool same_words(const Key& a, const Key& b) {
  std::uint64_t differ = 0;
  each_word(a, [&](int at) { differ |= a.words[at] ^ b.words[at]; });
  return differ == 0;
}

template <class Key, class Value>
struct InlineSlot {
  Key key;
  Value value;

  bool empty() const { return is_empty(key); }
};

// Larger values would crowd the keys out of the cache; LongKeys takes them.
inline constexpr std::size_t kMostInlineValueBytes = 96;
template <class Value>
concept InlineValue = sizeof(Value) <= kMostInlineValueBytes &&
                      alignof(Value) <= alignof(ShortKey) && std::is_copy_assignable_v<Value>;

// Appends the InlineSlots that are not empty to a log. One starts every `stride` bytes.
template <class Key>
void pack_slots(std::span<const char> slots, std::size_t stride, std::size_t value_bytes,
                RecordLog& log, PagePool& pool);

}  // namespace gpumr::cpu
