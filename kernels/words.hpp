// Helpers for taking a line apart in `map`.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "gpumr/kernels/bytes.hpp"
#include "gpumr/kernels/text.hpp"

namespace gpumr {

// Hadoop's words, for a range-based `for`.
class Words {
 public:
  struct End {};

  GPUMR_HD explicit Words(Text text) : rest_(text) { ++*this; }

  GPUMR_HD Words begin() const { return *this; }
  GPUMR_HD End end() const { return {}; }
  GPUMR_HD Text operator*() const { return word_; }
  GPUMR_HD bool operator==(End /*end*/) const { return word_.empty(); }

  GPUMR_HD GPUMR_INLINE Words& operator++() {
    const char* at = rest_.begin();
    const char* const end = rest_.end();
    while (at < end && is_space(*at)) ++at;
    const char* const start = at;
    at = word_end(at, end);
    word_ = {start, static_cast<std::size_t>(at - start)};
    at += static_cast<int>(at < end);
    rest_ = {at, static_cast<std::size_t>(end - at)};
    return *this;
  }

 private:
  GPUMR_HD GPUMR_INLINE static const char* word_end(const char* at, const char* end) {
#ifndef __CUDA_ARCH__
    // Skips to the first byte that is not above the space, eight at a time.
    constexpr std::uint64_t kOnes = 0x0101'0101'0101'0101;
    for (; end - at >= 8; at += 8) {
      const auto bytes = load<std::uint64_t>(at);
      if (const std::uint64_t low = (bytes - kOnes * 0x21) & ~bytes & kOnes * 0x80; low != 0) {
        at += std::countr_zero(low) / 8;
        break;
      }
    }
#endif
    while (at < end && !is_space(*at)) ++at;
    return at;
  }

  Text word_;
  Text rest_;
};

GPUMR_HD inline Words words(Text text) { return Words(text); }

// Removes from `rest`, and returns, what comes before the first `delimiter`, or else all of it.
GPUMR_HD inline Text take_field(Text& rest, char delimiter) {
  const Text field = rest.substr(0, rest.find(delimiter));
  rest = rest.substr(field.size() + 1);
  return field;
}

// Reads a decimal integer, with or without a sign. False if the text is anything else or too large.
template <class Integer>
  requires std::is_integral_v<Integer>
GPUMR_HD bool parse(Text text, Integer& number) {
  const bool negative = text.starts_with("-");
  if (negative || text.starts_with("+")) text = text.substr(1);
  const auto most = static_cast<std::uint64_t>(std::numeric_limits<Integer>::max());
  const std::uint64_t limit = !negative ? most : std::is_signed_v<Integer> ? most + 1 : 0;
  std::uint64_t size = 0;
  for (const char c : text) {
    const auto digit = static_cast<std::uint64_t>(c - '0');
    if (digit > 9 || digit > limit || size > (limit - digit) / 10) return false;
    size = size * 10 + digit;
  }
  if (text.empty()) return false;
  number = static_cast<Integer>(negative ? 0 - size : size);
  return true;
}

}  // namespace gpumr
