// UTF-8, one character at a time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/text.hpp"

namespace gpumr {

struct Utf8Char {
  static constexpr char32_t kInvalid = 0xFFFF'FFFF;

  char32_t code;
  std::uint32_t bytes;  // 1 if invalid

  GPUMR_HD constexpr bool valid() const { return code != kInvalid; }
};

GPUMR_HD constexpr bool is_continuation(char c) { return (c & 0xC0) == 0x80; }

// Where the character that holds byte `at` starts, if the text is valid there.
GPUMR_HD constexpr std::size_t character_start(Text text, std::size_t at) {
  std::size_t start = at;
  while (start > 0 && at - start < 3 && is_continuation(text[start])) --start;
  return start;
}

// The character at `at`. Overlong forms, surrogates and sequences cut short are invalid.
GPUMR_HD constexpr Utf8Char decode_utf8(Text text, std::size_t at) {
  constexpr Utf8Char kBad{Utf8Char::kInvalid, 1};
  const std::uint8_t lead = text.byte(at);
  if (lead < 0x80) return {lead, 1};
  const std::uint32_t bytes = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (lead < 0xC2 || lead > 0xF4 || text.size() - at < bytes) return kBad;
  char32_t code = lead & 0x7F >> bytes;
  for (std::uint32_t next = 1; next < bytes; ++next) {
    if (!is_continuation(text[at + next])) return kBad;
    code = code << 6 | (text.byte(at + next) & 0x3F);
  }
  const bool overlong = (bytes == 3 && code < 0x800) || (bytes == 4 && code < 0x10000);
  if (overlong || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) return kBad;
  return {code, bytes};
}

// The character that starts at `text`, which is known to be valid.
GPUMR_HD GPUMR_INLINE constexpr Utf8Char decode_valid_utf8(const char* text) {
  const char32_t lead = static_cast<std::uint8_t>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const char32_t second = text[1] & 0x3F;
  if (lead < 0xE0) return {(lead & 0x1F) << 6 | second, 2};
  const char32_t third = text[2] & 0x3F;
  if (lead < 0xF0) return {(lead & 0x0F) << 12 | second << 6 | third, 3};
  return {(lead & 0x07) << 18 | second << 12 | third << 6 | (text[3] & 0x3F), 4};
}

// Returns the end of what it wrote.
GPUMR_HD constexpr char* encode_utf8(char32_t code, char* out) {
  if (code < 0x80) {
    *out = static_cast<char>(code);
    return out + 1;
  }
  const int bytes = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
  for (int at = bytes - 1; at > 0; --at, code >>= 6)
    out[at] = static_cast<char>(0x80 | (code & 0x3F));
  *out = static_cast<char>(0xFF00 >> bytes | code);
  return out + bytes;
}

}  // namespace gpumr
