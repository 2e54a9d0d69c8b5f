// Counts as `key TAB count` lines, or as a bar chart.
#pragma once

#include "gpumr/host/count/counts.hpp"
#include "gpumr/host/output/output.hpp"

namespace gpumr {

// Writes and commits.
void write_counts(const Counts& counts, bool as_chart, Output& output, Context& context);

}  // namespace gpumr
