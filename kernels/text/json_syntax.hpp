// The scalars of JSON (RFC 8259). Each function returns what follows the piece at `at`, or null if
// it is malformed. A line end must lie ahead, and none of them passes it.
#pragma once

#include <cstdint>

#include "gpumr/kernels/text/scan.hpp"

namespace gpumr::json {

GPUMR_HD GPUMR_INLINE const char* skip_blanks(const char* at) {
  while (*at == ' ' || *at == '\t') ++at;
  return at;
}

// At least one.
GPUMR_HD GPUMR_INLINE const char* skip_digits(const char* at) {
  const char* const first = at;
  while (*at >= '0' && *at <= '9') ++at;
  return at == first ? nullptr : at;
}

GPUMR_HD inline const char* skip_number(const char* at) {
  if (*at == '-') ++at;
  at = *at == '0' ? at + 1 : skip_digits(at);
  if (at != nullptr && *at == '.') at = skip_digits(at + 1);
  if (at == nullptr || (*at != 'e' && *at != 'E')) return at;
  return skip_digits(at[1] == '+' || at[1] == '-' ? at + 2 : at + 1);
}

GPUMR_HD inline const char* skip_word(const char* at, const char* word) {
  for (; *word != '\0'; ++word, ++at) {
    if (*at != *word) return nullptr;
  }
  return at;
}

// Anything but a string, an array or an object.
GPUMR_HD inline const char* skip_bare_value(const char* at) {
  switch (*at) {
    case 'n': return skip_word(at, "null");
    case 't': return skip_word(at, "true");
    case 'f': return skip_word(at, "false");
    default: return skip_number(at);
  }
}

inline constexpr char32_t kNotHex = 0x10000;

// The value of four hexadecimal digits, or kNotHex. It may read padding.
GPUMR_HD GPUMR_INLINE char32_t read_hex(const char* at) {
  char32_t value = 0;
  bool valid = true;
  for (int digit = 0; digit < 4; ++digit) {
    const unsigned c = static_cast<std::uint8_t>(at[digit]);
    valid &= (c - '0' < 10) | ((c | 0x20) - 'a' < 6);
    value = value << 4 | ((c & 0x0F) + 9 * (c >> 6));
  }
  return valid ? value : kNotHex;
}

// `at` is a \u. A lone surrogate gives U+FFFD.
GPUMR_HD GPUMR_INLINE const char* read_code(const char* at, char32_t& code) {
  code = read_hex(at + 2);
  if (code == kNotHex) return nullptr;
  at += 6;
  if ((code & 0xF800) != 0xD800) return at;
  if (code < 0xDC00 && at[0] == '\\' && at[1] == 'u') {
    if (const char32_t low = read_hex(at + 2); (low & 0xFC00) == 0xDC00) {
      code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
      return at + 6;
    }
  }
  code = 0xFFFD;
  return at;
}

// `at` is a backslash.
GPUMR_HD GPUMR_INLINE const char* read_escape(const char* at, char32_t& code) {
  // The usual two come first, since a CPU predicts a jump table badly.
  code = '\n';
  if (at[1] == 'n') return at + 2;
  if (at[1] == 'u') return read_code(at, code);
  switch (at[1]) {
    case '"':
    case '/':
    case '\\': code = at[1]; return at + 2;
    case 'b': code = '\b'; return at + 2;
    case 'f': code = '\f'; return at + 2;
    case 'r': code = '\r'; return at + 2;
    case 't': code = '\t'; return at + 2;
    default: return nullptr;
  }
}

struct EndsPlainText {
  template <class Bytes>
  GPUMR_HD GPUMR_INLINE auto operator()(Bytes c) const {
    return (c == '"') | (c == '\\') | (c < ' ');
  }
};

// `at` is the opening quote. With `kKeep`, it appends the unescaped text to `out`.
template <class Scan, bool kKeep, int kStride>
GPUMR_HD GPUMR_INLINE const char* read_string(const char* at, const char* end, char*& out) {
  for (++at;;) {
    if constexpr (kKeep) {
      const std::size_t plain = Scan::template copy_until<kStride>(at, end, out, EndsPlainText{});
      at += plain;
      out += plain;
    } else {
      at = Scan::template find<kStride>(at, end, EndsPlainText{});
    }
    if (*at != '\\') return *at == '"' ? at + 1 : nullptr;
    do {
      char32_t code = 0;
      at = read_escape(at, code);
      if (at == nullptr) return nullptr;
      if constexpr (kKeep) out = encode_utf8(code, out);
    } while (*at == '\\');
  }
}

}  // namespace gpumr::json
