#include "gpumr/host/count/reorder.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <vector>

#include "gpumr/host/backend/range_reader.hpp"
#include "gpumr/host/engine/edited_ranges.hpp"
#include "gpumr/kernels/key_codec.hpp"
#include "gpumr/kernels/rounding.hpp"

namespace gpumr {
namespace {

// Shuffles again. `rekey` may change a range's records, or make others in its second argument, and
// returns those to add.
template <class Rekey>
std::unique_ptr<Ranges> reshuffle(std::unique_ptr<Ranges> source, CountsByKey job, int partitions,
                                  Context& context, Rekey&& rekey) {
  const MemoryBudget& budget = context.memory();
  if (budget.available() < budget.limit() / 2) source = move_to_disk(std::move(source), context);
  // Most of what is free is left to the new shuffle.
  const std::size_t worker_bytes = kRangeWorkFactor * source->largest_range_bytes() + 1;
  const auto workers = static_cast<unsigned>(std::clamp<std::size_t>(
      std::min(budget.available() / 2 / worker_bytes, source->size() / 4), 1, context.threads()));
  Lease work(context.memory(), workers * worker_bytes);
  Shuffle shuffle(add_counts_program(job, nullptr),
                  {.partitions = partitions, .expected_bytes = 1, .secondary = true}, context);
  std::atomic<std::size_t> next = 0;
  context.run_workers(workers, [&](unsigned /*worker*/) {
    const auto mapper = shuffle.make_mapper();
    Run run;
    Run spare;
    for (std::size_t range = next++; range < source->size(); range = next++) {
      context.cancel().check();
      source->load(range, run);
      spare.clear();
      mapper->add(rekey(run, spare));
    }
    mapper->flush();
  });
  source.reset();
  work.resize(0);
  return shuffle.finish();
}

// For each range, how many records come before it; then how many there are. It stops counting at
// `enough`.
std::vector<std::uint64_t> number_ranges(const Ranges& ranges, std::uint64_t enough,
                                         Context& context) {
  std::vector<std::uint64_t> before{0};
  for (auto reader = read_ranges(ranges, context); before.back() < enough;) {
    const Run* run = reader.next();
    if (run == nullptr) break;
    before.push_back(before.back() + run->size());
  }
  return before;
}

}  // namespace

Counts sort_by_count(Counts counts, Context& context, const std::function<void(Run&)>& select) {
  const std::size_t prefix_bytes = counts.prefix().size();
  counts.ranges = reshuffle(std::move(counts.ranges), {}, 1, context, [&](Run& run, Run& keyed) {
    if (select) select(run);
    const RunView records = run.view();
    for (std::size_t at = 0; at < records.size; ++at) {
      const Text key = records.key(at);
      char* out = keyed.keys.extend(key.size() + sizeof(std::uint64_t));
      out = encode(~records.value(at), false, std::copy_n(key.data(), prefix_bytes, out));
      std::ranges::copy(key.substr(prefix_bytes), out);
      keyed.end_record(records.value_data(at));
    }
    return keyed.view();
  });
  counts.by_count = true;
  return counts;
}

Counts sort_by_key(Counts counts, CountsByKey job, int partitions, Context& context) {
  const auto strip = [lead = counts.lead_bytes()](Run& run, Run& /*spare*/) {
    run.strip_keys(lead);
    return run.view();
  };
  return {reshuffle(std::move(counts.ranges), job, partitions, context, strip), partitions};
}

Counts keep_first(Counts counts, std::uint64_t records, Context& context) {
  const auto before = number_ranges(*counts.ranges, records, context);
  const auto cut = [before, records](std::size_t range, Run& run) {
    if (before[range + 1] <= records) return;
    run.filter(0, [&](std::size_t at) { return before[range] + at < records; });
  };
  counts.ranges = edit_ranges(std::move(counts.ranges), cut, before.size() - 1);
  return counts;
}

Counts split_evenly(Counts counts, int partitions, Context& context) {
  const auto before = number_ranges(*counts.ranges, UINT64_MAX, context);
  // From the last key to the first, so that they can move within their buffer.
  const auto add_prefixes = [before, partitions](std::size_t range, Run& run) {
    const PartitionPrefix prefix(partitions);
    run.keys.extend(run.size() * prefix.size());
    int part = partitions;
    std::uint64_t first_of_part = before.back();
    for (std::size_t at = run.size(); at-- > 0;) {
      if (const __uint128_t rank = before[range] + at; rank < first_of_part) {
        part = static_cast<int>(rank * partitions / before.back());
        first_of_part = divide_up(__uint128_t{before.back()} * part, partitions);
      }
      const Text key = run.view().key(at);
      char* const out = run.keys.data() + run.offsets[at] + at * prefix.size();
      std::memmove(out + prefix.size(), key.data(), key.size());
      prefix.write(part, out);
      run.offsets[at + 1] += static_cast<std::uint32_t>((at + 1) * prefix.size());
    }
  };
  return {edit_ranges(std::move(counts.ranges), add_prefixes), partitions};
}

}  // namespace gpumr
