#include "gpumr/host/count/merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <charconv>

#include "gpumr/host/count/write_counts.hpp"
#include "gpumr/host/cpu/scanner.hpp"
#include "gpumr/host/engine/run_job.hpp"
#include "gpumr/host/input/file_source.hpp"
#include "gpumr/host/output/staging.hpp"

namespace gpumr {
namespace {

// One thread's.
class CountParser {
 public:
  CountParser(const FileNames& names, std::atomic<std::uint64_t>& blank_lines)
      : names_(names), blank_lines_(blank_lines) {}

  void add(const Block& block, Mapper& mapper) {
    records_.clear();
    scanner_->find(block, [&](const Spans& lines) {
      for (std::size_t at = 0; at < lines.size; ++at) add_line(lines[at], block);
    });
    if (records_.size() > 0) mapper.add(records_.view());
  }

 private:
  void add_line(Text line, const Block& block) {
    const auto parsed = parse_count_line(line);
    if (parsed && parsed->count <= kMaxCount && parsed->key.size() <= kMaxKeyBytes) {
      return records_.append(parsed->key, &parsed->count);
    }
    if (std::ranges::all_of(line, is_space)) return static_cast<void>(++blank_lines_);
    const Position where = position_in(block.segments, line.data() - block.text.data(), names_);
    if (parsed && parsed->count <= kMaxCount) throw_fault(Fault::key_too_long, where);
    throw Error(fmt::format("{}: the line \"{}\" at byte {} {}", printable(where.file.view()),
                            printable(line.view(), 80), where.offset,
                            parsed ? fmt::format("has a count past the limit of {}", kMaxCount)
                                   : "does not end in a tab and a decimal count"));
  }

  const FileNames& names_;
  std::atomic<std::uint64_t>& blank_lines_;
  std::unique_ptr<RecordFinder> scanner_ = make_scanner(Records::lines);
  Run records_;
};

std::vector<InputFile> find_count_files(Context& context) {
  std::vector<InputFile> files = find_input_files(context);
  if (!context.options().encoding.empty()) return files;
  for (InputFile& file : files) file.is_verbatim = is_part_name(base_name(file.path));
  return files;
}

}  // namespace

std::optional<CountLine> parse_count_line(Text line) {
  const std::size_t tab = line.rfind('\t');
  if (tab == Text::npos) return std::nullopt;
  std::uint64_t count = UINT64_MAX;  // stays if the digits overflow
  const auto [end, error] = std::from_chars(line.data() + tab + 1, line.end(), count);
  if (error == std::errc::invalid_argument || end != line.end()) return std::nullopt;
  return CountLine{line.substr(0, tab), count};
}

Report merge_counts(const Options& options, const ResultOptions& results, const GpuSupport* gpu) {
  return run_job(options, [&](Context& context) {
    const CountPlan plan(results, context);
    const auto source = make_file_source(find_count_files(context), kCutAtLines, context);
    const auto output = open_output("part-r-", context);
    Shuffle shuffle(add_counts_program(plan.job(), gpu), plan.setup(*source), context);
    std::atomic<std::uint64_t> blank_lines = 0;
    shuffle.map_all(*source, [&] {
      return std::bind_front(&CountParser::add,
                             std::make_shared<CountParser>(source->file_names(), blank_lines));
    });
    if (blank_lines > 0) context.notice(fmt::format("blank lines skipped: {}", blank_lines.load()));
    write_counts(plan.finish(shuffle), results.chart, *output, context);
  });
}

}  // namespace gpumr
