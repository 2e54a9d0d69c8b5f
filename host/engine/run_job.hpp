// What every job does around its own work: resources, progress, the report and the statistics file.
#pragma once

#include <functional>

#include "gpumr/host/base/context.hpp"

namespace gpumr {

Report run_job(const Options& options, const std::function<void(Context&)>& work);

}  // namespace gpumr
