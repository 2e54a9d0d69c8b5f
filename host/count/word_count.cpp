#include "gpumr/host/count/word_count.hpp"

#include "gpumr/host/count/write_counts.hpp"
#include "gpumr/host/cpu/cpu_backend.hpp"
#include "gpumr/host/engine/run_job.hpp"
#include "gpumr/host/input/file_source.hpp"

namespace gpumr {
namespace {

// Roughly what a core counts in a second, sorting included.
constexpr double kWordBytesPerSecond = 450e6;

Program counting_program(const CountWords& job, const KeyRules& rules, const GpuSupport* gpu) {
  const KeyRules* passes = rules.plain_words() ? nullptr : &rules;
  Program program{.core_bytes_per_second = kWordBytesPerSecond / rules.relative_cost()};
  program.make_cpu = [job, passes](const BackendSetup& setup) {
    if (passes == nullptr) return cpu::make_backend(job, setup);
    return cpu::make_backend(job, setup, [passes] { return passes->make_finder(); });
  };
  if (gpu != nullptr) {
    program.make_gpu = [=](const BackendSetup& setup) {
      return gpu->make_backend(job, passes, setup);
    };
  }
  return program;
}

}  // namespace

Counts count_keys(BlockSource& source, KeyRules& rules, const CountPlan& plan,
                  const GpuSupport* gpu, Context& context) {
  rules.start(source.file_names());
  Shuffle shuffle(counting_program(WordCountJob{plan.job()}, rules, gpu), plan.setup(source),
                  context);
  shuffle.map_all(source, [&] {
    return [&](const Block& block, Mapper& mapper) {
      rules.stitch(block, mapper);
      mapper.map(block);
    };
  });
  Counts counts = plan.finish(shuffle);
  rules.finish();
  return counts;
}

Report word_count(const Options& options, const KeyOptions& keys, const ResultOptions& results,
                  const GpuSupport* gpu) {
  return run_job(options, [&](Context& context) {
    const CountPlan plan(results, context);
    KeyRules rules(keys, context);
    const auto source = make_file_source(find_input_files(context), rules.cut_rule(), context);
    const auto output = open_output("part-r-", context);
    write_counts(count_keys(*source, rules, plan, gpu, context), results.chart, *output, context);
  });
}

}  // namespace gpumr
