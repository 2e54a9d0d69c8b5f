// The Unicode tables that the build generates.
#pragma once

#include "gpumr/kernels/text/unicode_tables.hpp"

namespace gpumr {

// Static data: the first call costs nothing.
const UnicodeTables& unicode_tables();

}  // namespace gpumr
