#include "gpumr/host/count/counts.hpp"

#include <fmt/core.h>

#include "gpumr/host/backend/top_counts.hpp"
#include "gpumr/host/count/reorder.hpp"
#include "gpumr/host/engine/edited_ranges.hpp"

namespace gpumr {
namespace {

constexpr int kAlphabetParts = 4;

void apply_min_count(std::uint64_t min_count, std::size_t lead_bytes, Run& run) {
  const RunView records = run.view();
  std::uint64_t all_bits = 0;
  for (std::size_t at = 0; at < records.size; ++at) all_bits |= records.value(at);
  for (std::size_t at = 0; all_bits > kMaxCount; ++at) {
    if (records.value(at) <= kMaxCount) continue;
    throw Error(fmt::format("the counts of \"{}\" add up to more than the limit of {}",
                            printable(records.key(at).substr(lead_bytes).view(), 200), kMaxCount));
  }
  if (min_count > 0) run.filter(0, [&](std::size_t at) { return records.value(at) >= min_count; });
}

}  // namespace

CountPlan::CountPlan(const ResultOptions& results, Context& context)
    : results_(results), reducers_(context.options().reducers), context_(context) {
  if (reducers_ == 0) reducers_ = results.partitioner == Partitioner::alphabet ? kAlphabetParts : 1;
  if (results.chart && results.top == 0) throw UsageError("--chart needs --top");
  if (results.chart && (context.options().output != "-" || reducers_ > 1)) {
    throw UsageError("--chart draws on the terminal, so it takes no output folder and one reducer");
  }
}

// The top and the ranges are found among all keys, so they are partitioned later.
int CountPlan::first_partitions() const {
  return results_.top != 0 || results_.partitioner == Partitioner::range ? 1 : reducers_;
}

CountFilter CountPlan::early_filter() const {
  // A key with no part fails the job, whether or not some backend could have dropped it first.
  const bool may_fail = job().by_alphabet && first_partitions() > 1 && reducers_ < kAlphabetParts;
  return may_fail ? CountFilter{} : CountFilter{results_.min_count, results_.top};
}

ShuffleSetup CountPlan::setup(const BlockSource& source) const {
  return {.partitions = first_partitions(),
          .file_names = &source.file_names(),
          .expected_bytes = source.expected_bytes(),
          .filtered = !early_filter().keeps_all()};
}

Counts CountPlan::finish(Shuffle& shuffle) const {
  Counts counts{.partitions = first_partitions()};
  counts.ranges =
      edit_ranges(shuffle.finish(early_filter()),
                  [least = results_.min_count, lead = counts.lead_bytes()](
                      std::size_t /*range*/, Run& run) { apply_min_count(least, lead, run); });
  const bool by_range = results_.partitioner == Partitioner::range;
  const bool by_count =
      results_.sort == SortOrder::usual ? results_.top != 0 : results_.sort == SortOrder::count;
  if (results_.top != 0) {
    counts = keep_top(std::move(counts));
    if (reducers_ == 1 && by_count) return counts;
    counts = sort_by_key(std::move(counts), job(), by_range ? 1 : reducers_, context_);
  }
  if (by_range && reducers_ > 1) counts = split_evenly(std::move(counts), reducers_, context_);
  if (by_count) counts = sort_by_count(std::move(counts), context_);
  return counts;
}

// Only the records that may still be among the top go on to the second sort.
Counts CountPlan::keep_top(Counts counts) const {
  TopCounts top({.top = results_.top});
  const auto select = [&](Run& run) {
    const RunView records = run.view();
    top.offer({reinterpret_cast<const std::uint64_t*>(records.values), records.size});
    const std::uint64_t least = top.least();
    std::uint64_t ties = 0;
    run.filter(0, [&](std::size_t at) {
      return records.value(at) > least || (records.value(at) == least && ties++ < results_.top);
    });
  };
  return keep_first(sort_by_count(std::move(counts), context_, select), results_.top, context_);
}

}  // namespace gpumr
