// The scalars of JSON (RFC 8259). Each function returns what follows the piece at `at`, or null if
// it is malformed. A line end must lie ahead, and none of them passes it.
#pragma once

#include <cstdint>

#include "gpumr/kernels/bytes.hpp"
#include "gpumr/kernels/text/scan.hpp"

namespace gpumr::json {

GPUMR_HD GPUMR_INLINE const char* skip_blanks(const char* at) {
  while (*at == ' ' || *at == '\t') ++at;
  return at;
}

// Never null. Joining files with `cat` leaves their byte order marks at the starts of lines.
GPUMR_HD GPUMR_INLINE const char* skip_to_record(const char* at) {
  while (at[0] == '\xEF' && at[1] == '\xBB' && at[2] == '\xBF') at += 3;
  return skip_blanks(at);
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

// Anything but a string, an array or an object. The numbers that are not finite are no JSON, but
// Python writes them.
GPUMR_HD inline const char* skip_bare_value(const char* at) {
  switch (*at) {
    case 'n': return skip_word(at, "null");
    case 't': return skip_word(at, "true");
    case 'f': return skip_word(at, "false");
    case 'N': return skip_word(at, "NaN");
    case 'I': return skip_word(at, "Infinity");
    default: return at[0] == '-' && at[1] == 'I' ? skip_word(at, "-Infinity") : skip_number(at);
  }
}

inline constexpr char32_t kNotHex = 0x10000;

// The value of four hexadecimal digits, all taken at once, or kNotHex. It may read padding.
GPUMR_HD GPUMR_INLINE char32_t read_hex(const char* at) {
  constexpr std::uint32_t kEach = 0x0101'0101;
  const auto digits = load<std::uint32_t>(at);
  const auto within = [](std::uint32_t bytes, std::uint32_t first, std::uint32_t last) {
    return (bytes + (0x80 - first) * kEach) & ~(bytes + (0x7F - last) * kEach) & 0x80 * kEach;
  };
  const std::uint32_t letters = within(digits | 0x20 * kEach, 'a', 'f');
  if (((within(digits, '0', '9') | letters) & ~digits) != 0x80 * kEach) return kNotHex;
  const std::uint32_t values = (digits & 0x0F * kEach) + (letters >> 7) * 9;
  const std::uint32_t pairs = values << 4 | values >> 8;
  return (pairs & 0xFF) << 8 | (pairs >> 16 & 0xFF);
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
