// Finds Hadoop's words or lines with SIMD.
#pragma once

#include <memory>

#include "gpumr/host/backend/record_finder.hpp"

namespace gpumr {

// It reads only `block.text`, which may be any padded text that ends in LF.
std::unique_ptr<RecordFinder> make_scanner(Records records);

}  // namespace gpumr
