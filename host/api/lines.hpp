// Prints what a job emits as lines of tab-separated fields.
#pragma once

#include <charconv>
#include <sstream>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "gpumr/host/base/buffer.hpp"
#include "gpumr/kernels/key_codec.hpp"

namespace gpumr::api {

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
    char digits[64];
    const char* end = std::to_chars(digits, std::end(digits), +field).ptr;
    out.append(std::string_view(digits, end - digits));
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

template <class First, class... More>
void print_line(Buffer<char>& out, const First& first, const More&... more) {
  print_field(first, out);
  (print_field(more, out), ...);
  out[out.size() - 1] = '\n';
}

}  // namespace gpumr::api
