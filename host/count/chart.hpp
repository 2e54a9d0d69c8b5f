// A bar chart for the terminal.
#pragma once

#include "gpumr/host/count/counts.hpp"
#include "gpumr/host/engine/write_parts.hpp"

namespace gpumr {

// Measures the counts and the terminal, and returns what draws a row for each record.
FormatRecords chart_format(const Counts& counts, Context& context);

}  // namespace gpumr
