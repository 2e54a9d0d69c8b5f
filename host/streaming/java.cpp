#include "gpumr/host/streaming/java.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "gpumr/kernels/utf8.hpp"

namespace gpumr::streaming::java {
namespace {

// How many bytes at `at` become one U+FFFD: the longest start of a valid sequence, where a
// surrogate counts as valid.
std::size_t invalid_bytes(Text text, std::size_t at) {
  const std::uint8_t lead = text.byte(at);
  if (lead < 0xE0 || lead > 0xF4 || at + 1 == text.size()) return 1;
  const std::uint8_t least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  const std::uint8_t most = lead == 0xF4 ? 0x8F : 0xBF;
  if (text.byte(at + 1) < least || text.byte(at + 1) > most) return 1;
  return at + 2 < text.size() && is_continuation(text[at + 2]) ? 3 : 2;
}

bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }

}  // namespace

Text as_string(Text text, std::string& scratch) {
  std::uint8_t all_bits = 0;
  for (const char c : text) all_bits |= c;
  if (all_bits < 0x80) return text;
  scratch.clear();
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size();) {
    if (const Utf8Char next = decode_utf8(text, at); next.valid()) {
      at += next.bytes;
    } else {
      scratch.append(text.view().substr(copied, at - copied)).append("\uFFFD");
      copied = at += invalid_bytes(text, at);
    }
  }
  return copied == 0 ? text : Text(scratch.append(text.view().substr(copied)));
}

std::uint32_t string_hash(Text text) {
  std::uint32_t hash = 0;
  for (const char* at = text.begin(); at < text.end();) {
    auto [code, bytes] = decode_valid_utf8(at);
    if (code > 0xFFFF) {
      hash = 31 * hash + 0xD800 + ((code - 0x10000) >> 10);
      code = 0xDC00 + (code & 0x3FF);
    }
    hash = 31 * hash + code;
    at += bytes;
  }
  return hash;
}

bool string_less(Text a, Text b) {
  // Surrogates, which stand for four-byte characters, sort before U+E000 to U+FFFF.
  const auto rank = [](std::uint8_t byte) {
    return byte == 0xEE || byte == 0xEF ? byte + 32 : byte;
  };
  return std::ranges::lexicographical_compare(a, b, {}, rank, rank);
}

std::string_view trim(std::string_view text) {
  const auto is_blank = [](std::uint8_t byte) { return byte <= ' '; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::optional<std::int64_t> parse_long(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

std::optional<double> parse_double(std::string_view text) {
  text = trim(text);
  const double sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text == "NaN") return std::nan("");
  if (text == "Infinity") return sign * HUGE_VAL;
  if (text.empty() || !(is_decimal_digit(text[0]) || text[0] == '.')) return std::nullopt;
  if (std::string_view("dDfF").find(text.back()) != text.npos) text.remove_suffix(1);
  double number = 0;
  if (const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
      error == std::errc() && end == text.end()) {
    return sign * number;
  }
  // Hexadecimal, which must have an exponent, or out of range.
  if (text.find_first_of("xX") != text.npos && text.find_first_of("pP") == text.npos) {
    return std::nullopt;
  }
  const std::string terminated(text);
  char* end = nullptr;
  number = std::strtod(terminated.c_str(), &end);
  if (end != terminated.c_str() + terminated.size()) return std::nullopt;
  return sign * number;
}

std::string format_double(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number < 0 ? "-Infinity" : "Infinity";
  const bool plain = number == 0 || (std::abs(number) >= 1e-3 && std::abs(number) < 1e7);
  std::array<char, 40> room{};
  std::string text(room.data(),
                   std::to_chars(room.begin(), room.end(), number,
                                 plain ? std::chars_format::fixed : std::chars_format::scientific)
                       .ptr);
  if (text.find('.') == text.npos) text = plain ? text + ".0" : fmt::format("{:.1e}", number);
  if (plain) return text;
  const std::size_t exponent = text.find('e');
  return fmt::format("{}E{}", text.substr(0, exponent), *parse_long(text.substr(exponent + 1)));
}

}  // namespace gpumr::streaming::java
