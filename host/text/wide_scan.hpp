// ByteScan (kernels/text/scan.hpp) for a CPU. It may read and write a stride past the end, so both
// the text and the output must be padded.
//
// The vectors are the compiler's own 16-byte ones, which every x86-64 and ARM64 has: the passes'
// tests then apply to them as they are written, and nothing needs dispatch at run time.
#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <bit>
#include <cstdint>

#include "gpumr/kernels/bytes.hpp"
#include "gpumr/kernels/text/scan.hpp"

namespace gpumr {

class WideScan : public LoneScan {
 public:
  static constexpr bool kHasVectors = true;

  template <int kStride = kLineStride, class Test>
  GPUMR_INLINE static std::uint64_t bits(const char* at, const Test& test) {
    std::uint64_t hits = 0;
    for (int lane = 0; lane < kStride; lane += kLanes) {
      hits |= pack(std::bit_cast<Flags>(test(vector(at + lane)))) << lane;
    }
    return hits;
  }

  template <class Test>
  GPUMR_INLINE static std::uint64_t bits_before(const char* at, const char* end, const Test& test) {
    const std::ptrdiff_t left = end - at;
    const std::uint64_t all = -static_cast<std::uint64_t>(left >= kLineStride);
    return bits(at, test) & (all | bits_below(left & 63));
  }

  template <int kStride = kLineStride, class Test>
  GPUMR_INLINE static const char* find(const char* at, const char* end, const Test& test) {
    for (;; at += kStride) {
      const std::uint64_t hits = bits<kStride>(at, test);
      if (hits != 0) return std::min(at + std::countr_zero(hits), end);
      if (end - at <= kStride) return end;
    }
  }

  template <int kStride = kLineStride, class Test>
  GPUMR_INLINE static std::size_t copy_until(const char* from, const char* end, char* out,
                                             const Test& test) {
    for (const char* at = from;; at += kStride, out += kStride) {
      const std::uint64_t hits = bits<kStride>(at, test);
      for (int lane = 0; lane < kStride; lane += kLanes) store(out + lane, vector(at + lane));
      if (hits != 0) return std::min(at + std::countr_zero(hits), end) - from;
      if (end - at <= kStride) return end - from;
    }
  }

  template <class Test, class Visit>
  GPUMR_INLINE static void for_each(Text text, const Test& test, Visit&& visit) {
    for (const char* at = text.begin(); at < text.end(); at += kLineStride) {
      std::uint64_t hits = bits_before(at, text.end(), test);
      for (; hits != 0; hits &= hits - 1) visit(at + std::countr_zero(hits));
    }
  }

  template <class Map = SameBytes>
  GPUMR_INLINE static char* copy(const char* from, const char* end, char* out,
                                 const Map& map = {}) {
    const std::ptrdiff_t size = end - from;
    store(out, map(vector(from)));
    for (std::ptrdiff_t at = kLanes; at < size; at += kLanes)
      store(out + at, map(vector(from + at)));
    return out + size;
  }

  // Those of `leads` that start a two-byte character whose code has its bit in `set`.
  GPUMR_INLINE static std::uint64_t pairs_in(const std::uint8_t* set, const char* at,
                                             std::uint64_t leads) {
    std::uint64_t members = 0;
    for (; leads != 0; leads &= leads - 1) {
      const int place = std::countr_zero(leads);
      const auto row = load<std::uint64_t>(set + (at[place] & 0x1F) * sizeof(std::uint64_t));
      members |= leads & -leads & -(row >> (at[place + 1] & 0x3F) & 1);
    }
    return members;
  }

  // Vectors skip what is surely valid, and ByteScan has the last word on the rest.
  static const char* find_invalid_utf8(const char* at, const char* end) {
    if (end - at < 2 * kLineStride) return ByteScan::find_invalid_utf8(at, end);
    // Wide steps look back, so they start after a few characters.
    for (const char* const stop = at + kLookBack; at < stop;) {
      const Utf8Char next = decode_utf8(Text(at, end - at), 0);
      if (!next.valid()) return at;
      at += next.bytes;
    }
    while (end - at >= kLineStride && continues_utf8(at)) at += kLineStride;
    // The last character checked may be unfinished.
    --at;
    while (is_continuation(*at)) --at;
    return ByteScan::find_invalid_utf8(at, end);
  }

 private:
  static constexpr int kLanes = 16;
  static constexpr int kLookBack = 3;
  using Vector = std::uint8_t __attribute__((vector_size(kLanes)));
  using Flags = std::int8_t __attribute__((vector_size(kLanes)));

  GPUMR_INLINE static Vector vector(const char* at) { return load<Vector>(at); }

  GPUMR_INLINE static std::uint64_t pack(Flags flags) {
#ifdef __SSE2__
    return static_cast<unsigned>(_mm_movemask_epi8(std::bit_cast<__m128i>(flags)));
#else
    const auto gather = [](std::uint64_t half) {
      return (half & 0x8080'8080'8080'8080) * 0x0002'0408'1020'4081 >> 56;
    };
    const auto* bytes = reinterpret_cast<const char*>(&flags);
    return gather(load<std::uint64_t>(bytes)) | gather(load<std::uint64_t>(bytes + 8)) << 8;
#endif
  }

  // Whether each of kLineStride bytes may follow the three before it.
  GPUMR_INLINE static bool continues_utf8(const char* at) {
    Vector all = vector(at - kLookBack);
    for (int lane = 0; lane < kLineStride; lane += kLanes) all |= vector(at + lane);
    if (pack(all >= 0x80) == 0) return true;
    Flags wrong{};
    for (int lane = 0; lane < kLineStride; lane += kLanes, at += kLanes) {
      const Vector c = vector(at);
      const Vector last = vector(at - 1);
      const Flags must_continue =
          (last >= 0xC0) | (vector(at - 2) >= 0xE0) | (vector(at - 3) >= 0xF0);
      wrong |= (must_continue ^ ((c & 0xC0) == 0x80)) | (c >= 0xF5) | ((c & 0xFE) == 0xC0);
      // Overlong forms, surrogates, and codes past U+10FFFF.
      wrong |= ((last == 0xE0) & (c <= 0x9F)) | ((last == 0xED) & (c >= 0xA0)) |
               ((last == 0xF0) & (c <= 0x8F)) | ((last == 0xF4) & (c >= 0x90));
    }
    return pack(wrong) == 0;
  }
};

}  // namespace gpumr
