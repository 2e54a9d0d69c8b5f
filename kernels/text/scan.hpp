// The loops over bytes that passes are made of.
//
// A pass is a template on its Scan: ByteScan on a GPU, where each thread walks a short fragment,
// and WideScan (host/text/wide_scan.hpp) on a CPU. The tests and maps that it hands to them take
// either one unsigned byte or a vector of them, so they use `|` and `&` where `||` and `&&` would
// be usual. `kStride` is the number of bytes that a CPU should look at in one step.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/utf8.hpp"

namespace gpumr {

inline constexpr int kWordStride = 16;
inline constexpr int kLineStride = 64;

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

struct ByteScan {
  // Whether there is also `bits<kStride>(at, test)`, with a bit for each byte that passes.
  static constexpr bool kHasBits = false;

  // The first byte that passes `test`, or `end`.
  template <int kStride = kLineStride, class Test>
  GPUMR_HD static const char* find(const char* at, const char* end, const Test& test) {
    while (at < end && !test(static_cast<std::uint8_t>(*at))) ++at;
    return at;
  }

  // Copies the bytes that find() would skip, through `map`, and returns their number.
  template <int kStride = kLineStride, class Test, class Map = SameBytes>
  GPUMR_HD static std::size_t copy_until(const char* from, const char* end, char* out,
                                         const Test& test, const Map& map = {}) {
    const char* at = from;
    for (; at < end && !test(static_cast<std::uint8_t>(*at)); ++at) {
      *out++ = static_cast<char>(map(static_cast<std::uint8_t>(*at)));
    }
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
  GPUMR_HD static char* copy(const char* from, const char* end, char* out) {
    while (from < end) *out++ = *from++;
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
