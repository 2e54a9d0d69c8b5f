// `gpumr wordcount`, for the command line and for Python.
#pragma once

#include "gpumr/host/count/counts.hpp"
#include "gpumr/host/text/key_rules.hpp"

namespace gpumr {

// Counts the keys of any source that keeps to `rules.cut_rule()`. `gpu` may be null. The result
// must not outlive the rules, the source or the context.
Counts count_keys(BlockSource& source, KeyRules& rules, const CountPlan& plan,
                  const GpuSupport* gpu, Context& context);

// From `options.inputs` to `options.output`.
Report word_count(const Options& options, const KeyOptions& keys, const ResultOptions& results,
                  const GpuSupport* gpu);

}  // namespace gpumr
