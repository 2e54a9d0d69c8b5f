// What Java does to strings and numbers, where that shows in Hadoop's output.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "gpumr/kernels/text.hpp"

namespace gpumr::streaming::java {

// The text after a round trip through a String, which turns invalid UTF-8 into U+FFFD. The result
// is `text` itself, or lies in `scratch`.
Text as_string(Text text, std::string& scratch);
// String.hashCode() of valid UTF-8.
std::uint32_t string_hash(Text text);
// String.compareTo(), which compares UTF-16, is negative.
bool string_less(Text a, Text b);

std::string_view trim(std::string_view text);

std::optional<std::int64_t> parse_long(std::string_view text);
std::optional<double> parse_double(std::string_view text);
std::string format_double(double number);

}  // namespace gpumr::streaming::java
