// `-reducer aggregate`: Hadoop's ValueAggregatorReducer.
#pragma once

#include "gpumr/host/streaming/groups.hpp"
#include "gpumr/host/streaming/part_lines.hpp"

namespace gpumr::streaming {

// What the reader must put between key and value: a byte that neither holds.
inline constexpr const char* kAggregateSeparator = "\n";

// Writes a result for each key of the reader's group.
void aggregate(GroupReader& reader, PartLines& part);

}  // namespace gpumr::streaming
