// A folder of part files that appears whole or not at all.
#pragma once

#include "gpumr/host/output/output.hpp"

namespace gpumr {

std::unique_ptr<Output> open_output_folder(std::string part_prefix, Context& context);

}  // namespace gpumr
