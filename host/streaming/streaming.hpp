// Runs a Hadoop Streaming job.
#pragma once

#include "gpumr/host/backend/gpu_support.hpp"
#include "gpumr/host/streaming/job.hpp"

namespace gpumr::streaming {

// The process must ignore SIGPIPE, and must not ignore SIGCHLD. `gpu` may be null.
Report run_streaming(const Job& job, const Options& options, const GpuSupport* gpu);

}  // namespace gpumr::streaming
