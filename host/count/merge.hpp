// `gpumr merge`: adds up `key TAB count` lines.
#pragma once

#include <cstdint>
#include <optional>

#include "gpumr/host/count/counts.hpp"

namespace gpumr {

struct CountLine {
  Text key;
  std::uint64_t count;  // past kMaxCount if the line's is
};

// Splits at the last tab. Nothing if decimal digits do not follow it.
std::optional<CountLine> parse_count_line(Text line);

Report merge_counts(const Options& options, const ResultOptions& results, const GpuSupport* gpu);

}  // namespace gpumr
