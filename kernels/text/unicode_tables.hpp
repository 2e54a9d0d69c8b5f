// The properties of characters that the tokenizers need.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/side_array.hpp"

namespace gpumr {

// The Word_Break property of UAX #29. `newline` covers CR and LF too, and `extend` covers Format.
enum class WordBreak : std::uint8_t {
  other,
  newline,
  extend,
  zwj,
  regional_indicator,
  katakana,
  hebrew_letter,
  letter,
  single_quote,
  double_quote,
  mid_num_let,
  mid_letter,
  mid_num,
  numeric,
  extend_num_let,
  space,
};

struct CharClass {
  static constexpr std::uint8_t kWordBreak = 0x0F;
  static constexpr std::uint8_t kPictographic = 0x10;
  static constexpr std::uint8_t kLetterOrDigit = 0x20;
  static constexpr std::uint8_t kPlainLetter =
      static_cast<std::uint8_t>(WordBreak::letter) | kLetterOrDigit;

  std::uint8_t bits;

  GPUMR_HD WordBreak word_break() const { return static_cast<WordBreak>(bits & kWordBreak); }
  GPUMR_HD bool pictographic() const { return (bits & kPictographic) != 0; }
  GPUMR_HD bool letter_or_digit() const { return (bits & kLetterOrDigit) != 0; }
};

// What full case folding makes of a character, in UTF-8.
struct CaseFold {
  static constexpr std::size_t kMaxGrowth = 3;  // bytes for a byte, as from ΐ

  char bytes[7];
  std::uint8_t size;
};

// Characters are grouped in pages, and pages with equal contents are stored once. ASCII's is first.
struct UnicodeTables {
  static constexpr char32_t kPageSize = 128;
  static constexpr char32_t kTwoByteCodes = 0x800;

  SideArray<std::uint16_t> pages;
  SideArray<CharClass> classes;
  SideArray<std::uint16_t> fold_numbers;
  SideArray<CaseFold> folds;
  // A bit for each code below kTwoByteCodes, which needs no decoding to look up.
  SideArray<std::uint8_t> two_byte_letters;  // whose class is CharClass::kPlainLetter
  SideArray<std::uint8_t> two_byte_folds;    // that fold to something else

  // Each takes a code up to U+10FFFF.
  GPUMR_HD std::size_t slot(char32_t code) const {
    return pages[code / kPageSize] * kPageSize + code % kPageSize;
  }
  GPUMR_HD CharClass char_class(char32_t code) const { return classes[slot(code)]; }
  // General category L or N.
  GPUMR_HD bool is_letter_or_digit(char32_t code) const {
    return char_class(code).letter_or_digit();
  }
  // Null if the character stays.
  GPUMR_HD const CaseFold* fold(char32_t code) const {
    const std::size_t number = fold_numbers[slot(code)];
    return number == 0 ? nullptr : &folds[number];
  }
};

}  // namespace gpumr
