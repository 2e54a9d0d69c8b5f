// Drops the counts that the result will not have, before they are sorted.
#pragma once

#include <vector>

#include "gpumr/host/backend/backend.hpp"
#include "gpumr/host/cpu/record_log.hpp"

namespace gpumr::cpu {

// Every key in `pages` is there once, with its final count.
void apply_filter(CountFilter filter, std::vector<LogPage>& pages, Context& context);

}  // namespace gpumr::cpu
