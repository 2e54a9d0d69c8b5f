// gpumr's public header: write a job as one struct, and run it. docs/jobs.md is the manual.
//
// Compiled by a C++ compiler, a job runs on the CPU. Compiled by nvcc, it runs on either backend.
#pragma once

#include <utility>

#include "gpumr/host/api/driver.hpp"
#include "gpumr/host/cpu/cpu_backend.hpp"
#include "gpumr/kernels/lowered_job.hpp"
#include "gpumr/kernels/text_map.hpp"
#include "gpumr/kernels/words.hpp"

// One program may run the same job from both kinds of file, so each kind has its own names.
#if defined(__CUDACC__) || defined(GPUMR_EMULATED_GPU)
#include "gpumr/cuda/gpu_backend.cuh"
#define GPUMR_BACKENDS with_gpu
#define GPUMR_MAKE_GPU(lowered) \
  [&](const BackendSetup& setup) { return gpu::make_backend(lowered, setup); }
#else
#define GPUMR_BACKENDS cpu_only
#define GPUMR_MAKE_GPU(lowered) nullptr
#endif

namespace gpumr {
inline namespace GPUMR_BACKENDS {
namespace job_steps {

// Calls `reduce(lowered, ranges, output, context)` on the shuffled records.
template <Job J, class Reduce>
Report shuffle_and(const J& job, const Options& options, bool to_files, Reduce&& reduce) {
  constexpr double kCoreBytesPerSecond = 300e6;  // a guess; a slower job turns to the GPU midway
  int reducers = 1;
  if constexpr (requires { J::reducers; }) reducers = J::reducers;
  const Lowered<J> lowered(job, api::resolve_parts(options, reducers));
  const auto counters = shape::counters_of<J>();
  const api::Description description{
      .program = {.make_cpu =
                      [&](const BackendSetup& setup) { return cpu::make_backend(lowered, setup); },
                  .make_gpu = GPUMR_MAKE_GPU(lowered),
                  .core_bytes_per_second = kCoreBytesPerSecond,
                  .counters = {counters.begin(), counters.end()}},
      .records = Lowered<J>::kRecords,
      .shuffle_partitions = lowered.shuffle_partitions(),
      .parts = lowered.reducers(),
      .part_prefix = !to_files       ? nullptr
                     : reducers == 0 ? "part-m-"
                                     : "part-r-"};
  return api::drive(options, description,
                    [&](const Ranges& ranges, Output* output, Context& context) {
                      reduce(lowered, ranges, output, context);
                    });
}

template <Job J>
void write_results(const Lowered<J>& lowered, const Ranges& ranges, Output* output,
                   Context& context) {
  if constexpr (Lowered<J>::kCombines) {  // each key is one record, so ranges reduce in parallel
    const auto format = [&](RunView records, Buffer<char>& lines) {
      api::Cursor cursor(records);
      const auto print = [&](int /*part*/, const auto&... fields) {
        api::print_line(lines, fields...);
      };
      return api::Reducer(lowered, print).run(cursor, context);
    };
    write_parts(ranges, lowered.prefix(), format, *output, context);
  } else {
    api::LineWriter writer(*output);
    const auto print = [&](int part, const auto&... fields) {
      api::print_line(writer.lines_of(part), fields...);
    };
    api::reduce_in_order(ranges, context, [&](api::Cursor& cursor) {
      return api::Reducer(lowered, print).run(cursor, context);
    });
    writer.close();
  }
}

}  // namespace job_steps

// Runs the job from `options.inputs` to `options.output`. Throws Error.
template <class J>
Report run(const J& job, const Options& options) {
  static_assert(shape::explain<J>());
  if constexpr (Job<J>) {
    return job_steps::shuffle_and(job, options, true, job_steps::write_results<J>);
  } else {
    return {};
  }
}

// Writes nothing, but calls `callback` with each result's fields: on this thread, in the order of
// the part files. A Text lasts until the call returns.
template <class J, class Callback>
Report run(const J& job, const Options& options, Callback&& callback) {
  static_assert(shape::explain<J>());
  if constexpr (Job<J>) {
    const auto pass_on = [&](int /*part*/, const auto&... fields) { callback(fields...); };
    return job_steps::shuffle_and(
        job, options, false,
        [&](const Lowered<J>& lowered, const Ranges& ranges, Output* /*output*/, Context& context) {
          api::reduce_in_order(ranges, context, [&](api::Cursor& cursor) {
            return api::Reducer(lowered, pass_on).run(cursor, context);
          });
        });
  } else {
    return {};
  }
}

// A whole `main`: gpumr's options for paths, reducers, resources and reporting, and its exit
// status.
template <class J>
int run_main(const J& job, int argc, char** argv) {
  return api::drive_main(argc, argv, [&](const Options& options) { return run(job, options); });
}

}  // namespace GPUMR_BACKENDS
}  // namespace gpumr

#undef GPUMR_BACKENDS
#undef GPUMR_MAKE_GPU
