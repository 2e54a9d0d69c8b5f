// What every job does around its own work: resources, progress, the report and the statistics file.
#pragma once

#include <functional>
#include <string>

#include "gpumr/host/base/context.hpp"

namespace gpumr {

Report run_job(const Options& options, const std::function<void(Context&)>& work);

// The contents of the --stats file.
std::string to_json(const Report& report);

}  // namespace gpumr
