// Reads the options that have a syntax of their own. Each function throws UsageError.
#pragma once

#include <string_view>

#include "gpumr/kernels/text/fields.hpp"
#include "gpumr/kernels/text/json_field.hpp"

namespace gpumr {

// `list` is such as "1,5-7" or "3-". An empty `delimiter` splits at blanks.
PickFields parse_fields(std::string_view list, std::string_view delimiter);

// Names joined by dots. A dot after a backslash is part of a name.
JsonPath parse_json_path(std::string_view path);

}  // namespace gpumr
