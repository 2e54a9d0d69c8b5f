// The loops over bytes that passes are made of.
//
// A pass is a template on its Scan: WideScan (host/text/wide_scan.hpp) on a CPU; on a GPU, ByteScan
// where one thread walks a short fragment and WarpScan (cuda/text/warp_scan.cuh) where a warp
// shares a long one. The tests and maps that it hands to them take either one unsigned byte or a
// vector of them, so they use `|` and `&` where `||` and `&&` would be usual. `kStride` is the
// number of bytes that a CPU should look at in one step.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/utf8.hpp"

namespace gpumr {

inline constexpr int kWordStride = 16;
inline constexpr int kLineStride = 64;

// The place of the lowest bit set, in `bits` that are not zero.
GPUMR_HD GPUMR_INLINE int lowest_bit(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
  return __ffsll(static_cast<long long>(bits)) - 1;
#else
  return __builtin_ctzll(bits);
#endif
}

// The bits below `place`, which is less than 64.
GPUMR_HD constexpr std::uint64_t bits_below(int place) { return (std::uint64_t{1} << place) - 1; }

struct IsLineEnd {
  template <class Bytes>
  GPUMR_HD GPUMR_INLINE auto operator()(Bytes c) const {
    return (c == '\n') | (c == '\r');
  }
};

struct SameBytes {
  template <class Bytes>
  GPUMR_HD GPUMR_INLINE Bytes operator()(Bytes c) const {
    return c;
  }
};

// What the scans that one thread runs have in common.
struct LoneScan {
  // The first number from `from` for which `holds`, or `limit`.
  template <class Predicate>
  GPUMR_HD static std::size_t first_where(std::size_t from, std::size_t limit,
                                          const Predicate& holds) {
    while (from < limit && !holds(from)) ++from;
    return from;
  }

  // Comes between reading memory and overwriting it, unless another call to the scan does.
  GPUMR_HD static void sync() {}
};

struct ByteScan : LoneScan {
  // Whether there is also `bits<kStride>(at, test)`, which is as cheap as testing a few bytes.
  static constexpr bool kHasVectors = false;

  // A bit for each of the next kLineStride bytes that lies before `end` and passes `test`.
  template <class Test>
  GPUMR_HD static std::uint64_t bits_before(const char* at, const char* end, const Test& test) {
    std::uint64_t hits = 0;
    for (int bit = 0; bit < kLineStride && at + bit < end; ++bit) {
      if (test(static_cast<std::uint8_t>(at[bit]))) hits |= std::uint64_t{1} << bit;
    }
    return hits;
  }

  // The first byte that passes `test`, or `end`.
  template <int kStride = kLineStride, class Test>
  GPUMR_HD static const char* find(const char* at, const char* end, const Test& test) {
    while (at < end && !test(static_cast<std::uint8_t>(*at))) ++at;
    return at;
  }

  // Copies the bytes that find() would skip, and returns their number.
  template <int kStride = kLineStride, class Test>
  GPUMR_HD static std::size_t copy_until(const char* from, const char* end, char* out,
                                         const Test& test) {
    const char* at = from;
    while (at < end && !test(static_cast<std::uint8_t>(*at))) *out++ = *at++;
    return at - from;
  }

  // Calls `visit` with the address of each byte that passes `test`.
  template <class Test, class Visit>
  GPUMR_HD static void for_each(Text text, const Test& test, Visit&& visit) {
    for (const char* at = text.begin(); at < text.end(); ++at) {
      if (test(static_cast<std::uint8_t>(*at))) visit(at);
    }
  }

  // Returns the end of the copy.
  template <class Map = SameBytes>
  GPUMR_HD static char* copy(const char* from, const char* end, char* out, const Map& map = {}) {
    while (from < end) *out++ = static_cast<char>(map(static_cast<std::uint8_t>(*from++)));
    return out;
  }

  // The first byte of the first sequence that is not UTF-8, or `end`.
  GPUMR_HD static const char* find_invalid_utf8(const char* at, const char* end) {
    while (at < end) {
      const Utf8Char next = decode_utf8(Text(at, end - at), 0);
      if (!next.valid()) break;
      at += next.bytes;
    }
    return at;
  }
};

}  // namespace gpumr
