// What the word rules of UAX #29 come to for ASCII, on a bit for each of 64 bytes. It spares a CPU
// the branches of UnicodeWords, which it must agree with.
#pragma once

#include <bit>
#include <cstdint>

#include "gpumr/kernels/text/scan.hpp"
#include "gpumr/kernels/text/token_text.hpp"

namespace gpumr {

struct IsAsciiLetter {
  template <class Bytes>
  GPUMR_HD GPUMR_INLINE auto operator()(Bytes c) const {
    return Bytes((c | 0x20) - 'a') < 26;
  }
};

struct IsAsciiDigit {
  template <class Bytes>
  GPUMR_HD GPUMR_INLINE auto operator()(Bytes c) const {
    return Bytes(c - '0') < 10;
  }
};

struct IsAsciiAlphanumeric {
  template <class Bytes>
  GPUMR_HD GPUMR_INLINE auto operator()(Bytes c) const {
    return IsAsciiLetter{}(c) | IsAsciiDigit{}(c);
  }
};

// Appends the token text of the ASCII in the kLineStride bytes from the boundary `at`, up to its
// last word or line end, which what follows may change. Returns the bytes done, perhaps none.
template <class Scan>
GPUMR_INLINE int take_ascii_words(const char* at, char*& out) {
  constexpr int kFewestBytes = 8;  // that repay the work
  const auto bits = [at](const auto& test) { return Scan::template bits<kLineStride>(at, test); };
  const auto below = [](int bit) { return (std::uint64_t{1} << bit) - 1; };
  const std::uint64_t foreign = bits([](auto c) { return c >= 0x80; });
  if ((foreign & below(kFewestBytes)) != 0) return 0;

  const std::uint64_t letters = bits(IsAsciiLetter{});
  const std::uint64_t digits = bits(IsAsciiDigit{});
  const std::uint64_t mid_any = bits([](auto c) { return (c == '.') | (c == '\''); });
  const std::uint64_t mid_letter = mid_any | bits([](auto c) { return c == ':'; });
  const std::uint64_t mid_digit = mid_any | bits([](auto c) { return (c == ',') | (c == ';'); });
  const std::uint64_t joined = letters | digits | bits([](auto c) { return c == '_'; }) |
                               (mid_letter & letters << 1 & letters >> 1) |
                               (mid_digit & digits << 1 & digits >> 1);
  std::uint64_t starts = joined & ~(joined << 1);
  std::uint64_t ends = ~joined & joined << 1;
  std::uint64_t line_ends = bits(IsLineEnd{});

  const std::uint64_t before_foreign = ~foreign & (foreign - 1);
  const int done = std::bit_width(((starts | line_ends) & before_foreign) | 1) - 1;
  line_ends &= below(done);
  for (starts &= below(done); starts != 0; starts &= starts - 1, ends &= ends - 1) {
    const int start = std::countr_zero(starts);
    const int end = std::countr_zero(ends);
    *out = kLineEnd;
    out += (line_ends & below(start)) != 0;
    line_ends &= ~below(start);
    *Scan::copy(at + start, at + end, out) = kTokenEnd;
    const bool is_word = ((letters | digits) & below(end)) >> start != 0;
    out += (end - start + 1) * is_word;
  }
  *out = kLineEnd;
  out += line_ends != 0;
  return done;
}

}  // namespace gpumr
