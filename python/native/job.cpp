#include "job.hpp"

#include "gpumr/host/backend/range_reader.hpp"
#include "gpumr/host/cli/count_commands.hpp"
#include "gpumr/host/cli/job_options.hpp"
#include "gpumr/host/count/chart.hpp"
#include "gpumr/host/engine/run_job.hpp"
#include "gpumr/host/input/file_source.hpp"
#include "gpumr/host/text/wide_scan.hpp"
#include "gpumr/kernels/utf8.hpp"

namespace gpumr::python {
namespace {

// The keys are valid if they are so end to end, and none starts inside a character.
bool keys_are_utf8(RunView records) {
  const char* const end = records.keys + records.key_bytes();
  if (WideScan::find_invalid_utf8(records.keys, end) != end) return false;
  bool splits_character = false;
  for (std::size_t at = 0; at < records.size; ++at) {
    const char* key = records.keys + records.offsets[at];
    splits_character |= key != end && is_continuation(*key);
  }
  return !splits_character;
}

void load_batch(const Counts& counts, std::size_t range, Batch& batch) {
  batch = {};
  Run& run = batch.run;
  counts.ranges->load(range, run);
  if (run.size() == 0) return;
  for (std::size_t at = 0; counts.partitions > 1 && at < run.size(); ++at) {
    batch.parts.push_back(counts.prefix().read(run.view().key(at)));
  }
  run.strip_keys(counts.lead_bytes());
  batch.is_utf8 = keys_are_utf8(run.view());
  // A table should not hold on to the memory of the records that a filter dropped.
  if (run.view().bytes() < run.allocated_bytes() / 4) {
    const Run sparse = std::exchange(run, {});
    run.append(sparse.view());
  }
}

std::string draw_chart(const Counts& counts, Context& context) {
  const FormatRecords format = chart_format(counts, context);
  Buffer<char> lines;
  for (auto reader = read_ranges(*counts.ranges, context); const Run* run = reader.next();) {
    format(run->view(), lines);
  }
  return std::string(lines.view());
}

}  // namespace

std::vector<cli::OptionGroup> Settings::option_groups() {
  return {{"Paths", {cli::encoding_option(options)}},
          cli::key_options(keys),
          cli::result_options(results, options),
          cli::resource_options(options),
          cli::report_options(options)};
}

Job::Job(Settings settings) : settings_(std::move(settings)) {
  settings_.options.cancel = &cancel_;
  thread_ = std::jthread([this] {
    try {
      report_ = run_job(settings_.options, [this](Context& context) { count(context); });
    } catch (...) {
      failure_ = std::current_exception();
      failed_ = true;
    }
    texts_.close();
    batches_.close();
  });
}

Job::~Job() {
  cancel_.request();
  texts_.close();
  batches_.close();
}

void Job::feed(std::shared_ptr<const TextColumn> column, std::size_t held_bytes, const Poll& poll) {
  if (column->size() > 0) texts_.push(std::move(column), held_bytes, poll);
  check();
}

std::optional<Batch> Job::next(const Poll& poll) {
  texts_.close();
  std::optional<Batch> taken;
  batches_.use_front(poll, [&](Batch& batch) {
    taken = std::move(batch);
    return true;
  });
  check();
  return taken;
}

void Job::check() const {
  if (failed_) std::rethrow_exception(failure_);
}

std::unique_ptr<BlockSource> Job::open_source(const CutRule& rule, Context& context) {
  if (settings_.reads_texts) {
    return make_text_source(texts_, settings_.expected_text_bytes, rule, context);
  }
  return make_file_source(settings_.ranges.empty() ? find_input_files(context) : settings_.ranges,
                          rule, context);
}

void Job::count(Context& context) {
  const Lease queued(context.memory(), TextQueue::kMostBytes);
  const CountPlan plan(settings_.results, context);
  KeyRules rules(settings_.keys, context);
  const auto source = open_source(rules.cut_rule(), context);
  const Counts counts = count_keys(*source, rules, plan, builtin_gpu(), context);
  context.begin_phase("write");
  if (settings_.results.chart) chart_ = draw_chart(counts, context);
  partitions_ = counts.partitions;
  hand_over(counts, context);
}

void Job::hand_over(const Counts& counts, Context& context) {
  const Poll check = [&] { context.cancel().check(); };
  RangeReader<Batch> reader(
      *counts.ranges, context,
      [&](std::size_t range, Run& /*scratch*/, Batch& batch) { load_batch(counts, range, batch); });
  std::uint64_t rows = 0;
  while (Batch* batch = reader.next()) {
    if (batch->run.size() == 0) continue;
    rows += batch->run.size();
    const std::size_t bytes = batch->run.allocated_bytes();
    batches_.push(std::move(*batch), bytes, check);
  }
  context.record([&](Report& report) { report.reduce_output_records = rows; });
}

}  // namespace gpumr::python
