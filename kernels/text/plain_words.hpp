// What the word rules of UAX #29 come to for plain text, on a bit for each of 64 bytes. It spares a
// CPU the branches of UnicodeWords, which it must agree with. Plain characters are ASCII, letters,
// and those that no rule joins to anything.
#pragma once

#include <bit>
#include <cstdint>

#include "gpumr/kernels/text/scan.hpp"
#include "gpumr/kernels/text/token_text.hpp"
#include "gpumr/kernels/text/unicode_tables.hpp"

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

// A bit for each byte of the characters past ASCII, up to the first that is not plain.
struct WideCharacters {
  std::uint64_t letters = 0;
  std::uint64_t ideographs = 0;  // each is a word by itself
  std::uint64_t ideograph_starts = 0;
  std::uint64_t not_plain = 0;  // only its lowest bit counts
};

template <class Scan>
GPUMR_INLINE WideCharacters classify_wide(const UnicodeTables& tables, const char* at) {
  constexpr unsigned kLetter = static_cast<unsigned>(WordBreak::letter) | CharClass::kLetterOrDigit;
  WideCharacters found;
  std::uint64_t leads = Scan::template bits<kLineStride>(at, [](auto c) { return c >= 0xC0; });
  if (leads == 0) return found;
  for (; leads != 0; leads &= leads - 1) {
    const CharClass next = tables.char_class(decode_valid_utf8(at + lowest_bit(leads)).code);
    const std::uint64_t lead = leads & -leads;
    if (next.bits == kLetter) {
      found.letters |= lead;
    } else if (next.word_break() == WordBreak::other) {
      found.ideograph_starts |= next.letter_or_digit() ? lead : 0;
    } else {
      break;
    }
  }
  found.not_plain = leads;
  // Adding a bit to a character's other bytes clears them.
  const std::uint64_t rest =
      Scan::template bits<kLineStride>(at, [](auto c) { return (c & 0xC0) == 0x80; });
  const auto whole = [rest](std::uint64_t firsts) {
    return firsts | (rest & ~(rest + (firsts << 1)));
  };
  found.letters = whole(found.letters);
  found.ideographs = whole(found.ideograph_starts);
  return found;
}

// Appends the token text of the plain text in the kLineStride bytes from the boundary `at`, up to
// its last word or line end, which what follows may change. Returns the bytes done, perhaps none.
template <class Scan>
GPUMR_INLINE int take_plain_words(const UnicodeTables& tables, const char* at, char*& out) {
  constexpr int kFewestBytes = 8;  // that repay the work
  const auto bits = [at](const auto& test) { return Scan::template bits<kLineStride>(at, test); };
  const auto below = [](int bit) { return (std::uint64_t{1} << bit) - 1; };
  const WideCharacters wide = classify_wide<Scan>(tables, at);
  if ((wide.not_plain & below(kFewestBytes)) != 0) return 0;

  const std::uint64_t letters = bits(IsAsciiLetter{}) | wide.letters;
  const std::uint64_t digits = bits(IsAsciiDigit{});
  const std::uint64_t mid_any = bits([](auto c) { return (c == '.') | (c == '\''); });
  const std::uint64_t mid_letter = mid_any | bits([](auto c) { return c == ':'; });
  const std::uint64_t mid_digit = mid_any | bits([](auto c) { return (c == ',') | (c == ';'); });
  const std::uint64_t joined = letters | digits | bits([](auto c) { return c == '_'; }) |
                               (mid_letter & letters << 1 & letters >> 1) |
                               (mid_digit & digits << 1 & digits >> 1);
  std::uint64_t starts = (joined & ~(joined << 1)) | wide.ideograph_starts;
  std::uint64_t ends =
      (~joined & joined << 1) | (wide.ideographs << 1 & (~wide.ideographs | wide.ideograph_starts));
  std::uint64_t line_ends = bits(IsLineEnd{});

  const std::uint64_t plain = ~wide.not_plain & (wide.not_plain - 1);
  const int done = std::bit_width(((starts | line_ends) & plain) | 1) - 1;
  line_ends &= below(done);
  for (starts &= below(done); starts != 0; starts &= starts - 1, ends &= ends - 1) {
    const int start = std::countr_zero(starts);
    const int end = std::countr_zero(ends);
    *out = kLineEnd;
    out += (line_ends & below(start)) != 0;
    line_ends &= ~below(start);
    *Scan::copy(at + start, at + end, out) = kTokenEnd;
    const bool is_word = ((letters | digits | wide.ideographs) & below(end)) >> start != 0;
    out += (end - start + 1) * is_word;
  }
  *out = kLineEnd;
  out += line_ends != 0;
  return done;
}

}  // namespace gpumr
