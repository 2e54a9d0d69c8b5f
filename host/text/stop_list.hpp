// Makes the set behind --stopwords.
#pragma once

#include <string_view>

#include "gpumr/kernels/text_map.hpp"

namespace gpumr {

struct StopListRules {
  bool fold = false;
  bool lower_ascii = false;
  bool trim = false;  // blanks around a word are not part of it
};

// One word a line; blank lines are ignored.
TextSet make_stop_list(std::string_view text, StopListRules rules);

}  // namespace gpumr
