// What both Chinese segmenters ask of characters.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/utf8.hpp"

namespace gpumr::chinese {

// Every Han, kana and Hangul character that can be part of a word has this many.
inline constexpr std::uint32_t kCjkBytes = 3;

GPUMR_HD constexpr char32_t decode_cjk(const char* utf8) {
  return (utf8[0] & 0x0F) << 12 | (utf8[1] & 0x3F) << 6 | (utf8[2] & 0x3F);
}

GPUMR_HD constexpr bool within(char32_t code, char32_t first, char32_t last) {
  return code - first <= last - first;
}

GPUMR_HD constexpr bool is_digit(char32_t code) { return within(code, '0', '9'); }
GPUMR_HD constexpr bool is_letter(char32_t code) { return within(code | 0x20, 'a', 'z'); }
GPUMR_HD constexpr bool is_alphanumeric(char32_t code) { return is_letter(code) || is_digit(code); }

// The character that ends just before `at`, in any bytes. Invalid if none does.
GPUMR_HD constexpr Utf8Char character_before(Text text, std::size_t at) {
  constexpr Utf8Char kNone{Utf8Char::kInvalid, 1};
  if (at == 0) return kNone;
  const std::size_t start = character_start(text, at - 1);
  const Utf8Char found = decode_utf8(text.substr(0, at), start);
  return start + found.bytes == at ? found : kNone;
}

}  // namespace gpumr::chinese
