// Compares names whose ASCII letters may be in either case.
#pragma once

#include <algorithm>
#include <string_view>

#include "gpumr/kernels/text.hpp"

namespace gpumr {

inline bool same_letters(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, ascii_lower, ascii_lower);
}

inline bool has_suffix(std::string_view path, std::string_view suffix) {
  return path.size() >= suffix.size() &&
         same_letters(path.substr(path.size() - suffix.size()), suffix);
}

}  // namespace gpumr
