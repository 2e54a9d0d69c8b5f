// How IKAnalyzer sees characters.
#pragma once

#include <cstdint>

#include "gpumr/kernels/text/chinese/characters.hpp"

namespace gpumr::ik {

// A character's kind is a set of these. IK ignores a character with none.
inline constexpr std::uint8_t kLetter = 1;
inline constexpr std::uint8_t kDigit = 2;
inline constexpr std::uint8_t kJoiner = 4;     // continues a mix of letters and digits
inline constexpr std::uint8_t kSeparator = 8;  // continues a number
inline constexpr std::uint8_t kHan = 16;
inline constexpr std::uint8_t kNumeral = 32;  // also Han
inline constexpr std::uint8_t kOtherCjk = 64;
inline constexpr std::uint8_t kStartsUnit = 128;  // set on a place in a text, not by kind_of

inline constexpr std::uint8_t kAlphanumeric = kLetter | kDigit;
inline constexpr std::uint8_t kCjk = kHan | kOtherCjk;

// One rule only applies, so a full-width capital stays a capital.
GPUMR_HD constexpr char32_t regularised(char32_t code) {
  if (chinese::within(code, 0xFF01, 0xFF5E)) return code - 0xFEE0;
  return chinese::within(code, 'A', 'Z') ? code + ('a' - 'A') : code;
}

// All but kNumeral.
GPUMR_HD constexpr std::uint8_t kind_of(char32_t code) {
  using chinese::within;
  code = regularised(code);
  if (within(code, 0x4E00, 0x9FFF) || within(code, 0x3400, 0x4DBF) || within(code, 0xF900, 0xFAFF))
    return kHan;
  if (chinese::is_letter(code)) return kLetter;
  if (chinese::is_digit(code)) return kDigit;
  if (code == '.') return kJoiner | kSeparator;
  if (code == ',') return kSeparator;
  if (code == '#' || code == '&' || code == '+' || code == '-' || code == '@' || code == '_')
    return kJoiner;
  const bool kana = within(code, 0x3040, 0x30FF) || within(code, 0x31F0, 0x31FF);
  const bool hangul =
      within(code, 0x1100, 0x11FF) || within(code, 0x3130, 0x318F) || within(code, 0xAC00, 0xD7AF);
  return kana || hangul || within(code, 0xFF00, 0xFFEF) ? kOtherCjk : 0;
}

// The kinds that can share a candidate with a character of this kind just before them.
GPUMR_HD constexpr std::uint8_t kinds_after(std::uint8_t kind) {
  return kAlphanumeric | kCjk | ((kind & (kAlphanumeric | kJoiner)) != 0 ? kJoiner : 0) |
         ((kind & (kDigit | kSeparator)) != 0 ? kSeparator : 0);
}

}  // namespace gpumr::ik
