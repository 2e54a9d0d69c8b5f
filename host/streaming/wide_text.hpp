// The loops over every byte of a record that SIMD shortens. All texts are padded.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/text.hpp"

namespace gpumr::streaming {

// The same as hadoop_hash().
std::uint32_t wide_hadoop_hash(Text key);

// How many lines there are if each holds the separator and ends in LF alone; otherwise 0.
std::size_t count_separated_lines(Text lines, char separator);

}  // namespace gpumr::streaming
