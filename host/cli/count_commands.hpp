// `gpumr wordcount` and `gpumr merge`.
#pragma once

#include "gpumr/host/cli/command.hpp"
#include "gpumr/host/count/counts.hpp"
#include "gpumr/host/text/key_options.hpp"

namespace gpumr::cli {

OptionGroup key_options(KeyOptions& keys);
OptionGroup result_options(ResultOptions& results, Options& options);

Command wordcount_command(const GpuSupport* gpu);
Command merge_command(const GpuSupport* gpu);

}  // namespace gpumr::cli
