// The segmenter for the default word boundaries of UAX #29, whose rules are named WB1 to WB999.
#pragma once

#include <cstddef>

#include "gpumr/kernels/text/plain_words.hpp"
#include "gpumr/kernels/text/token_text.hpp"
#include "gpumr/kernels/text/unicode_tables.hpp"

namespace gpumr {
namespace word_rules {

using enum WordBreak;

GPUMR_HD constexpr bool is_alphabetic(WordBreak c) { return c == letter || c == hebrew_letter; }
GPUMR_HD constexpr bool is_alphanumeric(WordBreak c) { return is_alphabetic(c) || c == numeric; }
// WB4: these belong to whatever precedes them, and the later rules look through them.
GPUMR_HD constexpr bool is_attached(WordBreak c) { return c == extend || c == zwj; }

// WB5, WB8 to WB10, WB13 to WB16.
GPUMR_HD constexpr bool joins(WordBreak left, WordBreak right) {
  if (right == extend_num_let) return is_alphanumeric(left) || left == katakana || left == right;
  if (is_alphanumeric(right)) return is_alphanumeric(left) || left == extend_num_let;
  if (right == katakana) return left == right || left == extend_num_let;
  return right == regional_indicator && left == right;
}

// WB7a.
GPUMR_HD constexpr bool ends_with_quote(WordBreak left, WordBreak right) {
  return left == hebrew_letter && right == single_quote;
}

// WB6, WB7, WB7b, WB7c, WB11, WB12.
GPUMR_HD constexpr bool bridges(WordBreak left, WordBreak middle, WordBreak right) {
  if (middle == double_quote) return left == hebrew_letter && right == hebrew_letter;
  const bool either = middle == mid_num_let || middle == single_quote;
  if (left == numeric) return right == numeric && (either || middle == mid_num);
  return is_alphabetic(left) && is_alphabetic(right) && (either || middle == mid_letter);
}

GPUMR_HD constexpr bool may_bridge(WordBreak side, WordBreak middle) {
  return bridges(side, middle, side);
}

}  // namespace word_rules

// The text between two boundaries.
struct WordSegment {
  const char* end;
  bool is_word;  // it holds a letter or a digit
};

struct UnicodeWords {
  static constexpr std::size_t kOutputPerByte = 2;
  static constexpr std::size_t kScratchPerByte = 0;

  UnicodeTables tables;

  GPUMR_HD bool is_cut(Text text, std::size_t at) const {
    using namespace word_rules;
    if (is_line_end(text[at - 1])) return true;
    if (text.size() - at < kMaxCharBytes) return false;
    const IsAsciiAlphanumeric in_word;
    if (in_word(text.byte(at - 1)) && in_word(text.byte(at))) return false;
    const Utf8Char next = decode_utf8(text, at);
    // Invalid text is refused wherever it is cut.
    if (!next.valid()) return !is_continuation(text[at]);
    const CharClass next_class = tables.char_class(next.code);
    const WordBreak right = next_class.word_break();
    if (is_attached(right)) return false;

    const Text before =
        text.substr(0, at).substr(at > kCutContextBytes ? at - kCutContextBytes : 0);
    std::size_t from = before.size();
    WordBreak left = step_back(before, from);
    if (left == zwj && next_class.pictographic()) return false;
    if (left == space && right == space) return ends_long_spaces(text.data() + at, text.end());
    while (is_attached(left) && from > 0) left = step_back(before, from);
    if (is_attached(left)) return right == space || right == newline || right == other;
    if (joins(left, right) || ends_with_quote(left, right) || may_bridge(right, left)) return false;
    if (!may_bridge(left, right)) return true;

    const Text after = text.substr(at, kCutContextBytes);
    for (std::size_t ahead = next.bytes; ahead < after.size();) {
      const Utf8Char far = decode_utf8(after, ahead);
      if (!far.valid()) break;
      const WordBreak far_class = tables.char_class(far.code).word_break();
      if (!is_attached(far_class)) return !bridges(left, right, far_class);
      ahead += far.bytes;
    }
    return false;
  }

  template <class Scan>
  GPUMR_HD char* segment(Text text, void* /*scratch*/, char* out) const {
    const char* const end = text.end();
    for (const char* at = text.begin();;) {
      if constexpr (Scan::kHasVectors) {
        for (int done = 1; done > 0 && end - at >= kLineStride; at += done) {
          done = take_plain_words<Scan>(tables, at, out);
        }
      }
      const char* start = Scan::template find<kWordStride>(at, end, [](auto c) {
        return IsAsciiAlphanumeric{}(c) | (c == '_') | (c >= 0x80) | IsLineEnd{}(c);
      });
      if (start == end) return out;
      if (is_line_end(*start)) {
        *out++ = kLineEnd;
        at = start + 1;
        continue;
      }
      WordSegment found{};
      if (IsAsciiAlphanumeric{}(static_cast<std::uint8_t>(*start))) {
        at = Scan::template find<kWordStride>(start, end,
                                              [](auto c) { return IsAsciiAlphanumeric{}(c) == 0; });
        found = grow(class_at(at - 1).word_break(), {at, true}, end);
      } else {
        start = segment_start(at, start);
        found = segment_from(start, end);
      }
      at = found.end;
      if (found.is_word) {
        out = Scan::copy(start, at, out);
        *out++ = kTokenEnd;
      }
    }
  }

  // The segment that starts at a boundary of valid text. CR and LF are one segment each.
  GPUMR_HD GPUMR_INLINE WordSegment segment_from(const char* at, const char* end) const {
    const Utf8Char first = decode_valid_utf8(at);
    const CharClass first_class = tables.char_class(first.code);
    const WordBreak left = first_class.word_break();
    if (word_rules::is_attached(left)) return grow(WordBreak::other, {at, false}, end);
    at += first.bytes;
    if (left == WordBreak::newline) return {at, false};                                  // WB3a
    while (left == WordBreak::space && at < end && class_at(at).word_break() == left) {  // WB3d
      if (ends_long_spaces(at, end)) return {at, false};
      at += decode_valid_utf8(at).bytes;
    }
    return grow(left, {at, first_class.letter_or_digit()}, end);
  }

 private:
  static constexpr std::size_t kMaxCharBytes = 4;

  GPUMR_HD GPUMR_INLINE CharClass class_at(const char* at) const {
    return tables.char_class(decode_valid_utf8(at).code);
  }

  // The one departure from UAX #29: a run of spaces breaks before its last kCutContextBytes, so
  // that it can be cut however long it is. It shows only if a mark that is a letter follows.
  GPUMR_HD static bool ends_long_spaces(const char* at, const char* end) {
    if (static_cast<std::size_t>(end - at) < kCutContextBytes) return false;
    for (const char* space = at - 1; space < at + kCutContextBytes; ++space) {
      if (*space != ' ') return false;
    }
    return true;
  }

  // Where the segment that holds `at` starts, given that only ASCII punctuation and blanks lie
  // between it and the boundary `floor`.
  GPUMR_HD GPUMR_INLINE const char* segment_start(const char* floor, const char* at) const {
    if (at == floor) return at;
    const WordBreak kind = class_at(at).word_break();
    if (!word_rules::is_attached(kind) && kind != WordBreak::space) return at;
    if (at[-1] != ' ') return at - 1;
    if (static_cast<std::size_t>(at - floor) > kCutContextBytes) floor = at - kCutContextBytes;
    while (at > floor && at[-1] == ' ') --at;
    return at;
  }

  // The class of the character that ends at `at`, which moves to its start. One that is invalid or
  // partly out of sight might be anything, so it counts as a ZWJ.
  GPUMR_HD WordBreak step_back(Text text, std::size_t& at) const {
    const Text before = text.substr(0, at);
    --at;
    while (at > 0 && is_continuation(text[at])) --at;
    const Utf8Char previous = decode_utf8(before, at);
    return previous.valid() ? tables.char_class(previous.code).word_break() : WordBreak::zwj;
  }

  // Extends a segment whose last character that counts has the class `left`.
  GPUMR_HD GPUMR_INLINE WordSegment grow(WordBreak left, WordSegment segment,
                                         const char* end) const {
    using namespace word_rules;
    for (bool after_zwj = false; segment.end < end;) {
      const Utf8Char next = decode_valid_utf8(segment.end);
      const CharClass next_class = tables.char_class(next.code);
      const WordBreak right = next_class.word_break();
      if (joins(left, right)) {
        left = right == regional_indicator ? other : right;  // flags are pairs
      } else if (is_attached(right)) {
        // `left` stays.
      } else if (after_zwj && next_class.pictographic()) {  // WB3c
        left = right;
      } else if (may_bridge(left, right) &&
                 bridges(left, right, class_after_marks(segment.end + next.bytes, end))) {
        left = extend_num_let;  // which joins the far side, whatever it is
      } else if (ends_with_quote(left, right)) {
        left = other;
      } else {
        break;
      }
      after_zwj = right == zwj;
      segment = {segment.end + next.bytes, segment.is_word || next_class.letter_or_digit()};
    }
    return segment;
  }

  GPUMR_HD WordBreak class_after_marks(const char* at, const char* end) const {
    for (; at < end; at += decode_valid_utf8(at).bytes) {
      const WordBreak kind = class_at(at).word_break();
      if (!word_rules::is_attached(kind)) return kind;
    }
    return WordBreak::other;
  }
};

}  // namespace gpumr
