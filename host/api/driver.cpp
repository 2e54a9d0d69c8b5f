#include "gpumr/host/api/driver.hpp"

#include <filesystem>

#include "gpumr/host/backend/range_reader.hpp"
#include "gpumr/host/cli/job_options.hpp"
#include "gpumr/host/cli/process.hpp"
#include "gpumr/host/engine/run_job.hpp"
#include "gpumr/host/input/file_source.hpp"

namespace gpumr::api {

int resolve_parts(const Options& options, int job_reducers) {
  if (job_reducers != 0) return options.reducers != 0 ? options.reducers : job_reducers;
  if (options.reducers != 0) throw UsageError("--reducers: this job is map-only, and has none");
  return 1;
}

Report drive(const Options& options, const Description& job,
             const std::function<void(const Ranges&, Output*, Context&)>& reduce) {
  return run_job(options, [&](Context& context) {
    const CutRule& rule = job.records == Records::words ? kCutAtWords : kCutAtLines;
    const auto source = make_file_source(find_input_files(context), rule, context);
    const auto output =
        job.part_prefix != nullptr ? open_output(job.part_prefix, context) : nullptr;
    Shuffle shuffle(job.program,
                    {.partitions = job.shuffle_partitions,
                     .file_names = &source->file_names(),
                     .expected_bytes = source->expected_bytes()},
                    context);
    shuffle.map_all(*source);
    const auto ranges = shuffle.finish();
    context.begin_phase("write");
    reduce(*ranges, output.get(), context);
    if (!output) return;
    context.begin_phase("commit");
    output->commit(job.parts);
  });
}

void reduce_in_order(const Ranges& ranges, Context& context,
                     const std::function<std::uint64_t(Cursor&)>& reduce) {
  auto reader = read_ranges(ranges, context);
  Cursor cursor({}, [&] { return reader.next(); });
  const std::uint64_t records = reduce(cursor);
  context.record([&](Report& report) { report.reduce_output_records = records; });
}

void LineWriter::flush() {
  parts_.write(part_, lines_.view());
  lines_.clear();
}

void LineWriter::close() {
  flush();
  parts_.close();
}

int drive_main(int argc, char** argv, const std::function<Report(const Options&)>& run) {
  Options options = cli::command_defaults();
  const cli::Command command{
      .name = std::filesystem::path(argv[0]).filename(),
      .summary = "a gpumr job",
      .arguments = cli::kPathArguments,
      .description = cli::kPathDescription,
      .groups = {cli::path_options(options),
                 {"Results", {cli::reducers_option(options)}},
                 cli::resource_options(options),
                 cli::report_options(options)},
      .run = [&](const cli::Command& self, std::span<const std::string> words) {
        cli::parse_job(self, words, options);
        return run(options);
      }};
  return cli::run_command(command, std::vector<std::string>(argv + 1, argv + argc));
}

}  // namespace gpumr::api
