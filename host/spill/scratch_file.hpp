// A file in the job's temporary folder that has no name, so nothing is left however the job ends.
#pragma once

#include "gpumr/host/base/context.hpp"
#include "gpumr/host/base/file.hpp"

namespace gpumr {

File open_scratch_file(const Context& context);

}  // namespace gpumr
