// Prints what a job emits as lines of tab-separated fields.
#pragma once

#include <charconv>
#include <cmath>
#include <sstream>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "gpumr/host/base/buffer.hpp"
#include "gpumr/kernels/key_codec.hpp"

namespace gpumr::api {

// With the fewest digits that read back as the same number.
template <class Number>
void print_number(Number number, Buffer<char>& out) {
  char digits[64];
  const char* end = nullptr;
  if constexpr (std::is_floating_point_v<Number>) {
    // Left to choose, to_chars writes 100000 as 1e+05.
    const bool plain = number == 0 || (std::abs(number) >= 1e-5 && std::abs(number) < 1e16);
    const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
    end = std::to_chars(digits, std::end(digits), number, format).ptr;
  } else {
    end = std::to_chars(digits, std::end(digits), number).ptr;
  }
  out.append(std::string_view(digits, end - digits));
}

// Appends the field, or each of a tuple's, with a tab after it.
template <class Field>
void print_field(const Field& field, Buffer<char>& out) {
  if constexpr (kIsTuple<Field>) {
    std::apply([&](const auto&... each) { (print_field(each, out), ...); }, field);
  } else if constexpr (std::is_same_v<Field, Text>) {
    out.append(field);
  } else if constexpr (std::is_convertible_v<const Field&, std::string_view>) {
    out.append(std::string_view(field));
  } else if constexpr (std::is_same_v<Field, bool>) {
    out.append(std::string_view(field ? "true" : "false"));
  } else if constexpr (std::is_same_v<Field, char>) {
    out.push_back(field);
  } else if constexpr (std::is_arithmetic_v<Field>) {
    print_number(+field, out);
  } else if constexpr (requires(std::ostream& stream) { stream << field; }) {
    std::ostringstream stream;
    stream << field;
    out.append(stream.view());
  } else {
    static_assert(sizeof(Field) == 0,
                  "gpumr: this type cannot be printed; give it an operator<<, or emit its fields "
                  "from reduce");
  }
  if constexpr (!kIsTuple<Field>) out.push_back('\t');
}

template <class... Fields>
void print_line(Buffer<char>& out, const Fields&... fields) {
  const std::size_t start = out.size();
  (print_field(fields, out), ...);
  if (out.size() > start) out.resize(out.size() - 1);
  out.push_back('\n');
}

}  // namespace gpumr::api
