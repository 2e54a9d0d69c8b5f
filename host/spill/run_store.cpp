#include "gpumr/host/spill/run_store.hpp"

#include <algorithm>

#include "gpumr/host/backend/range_reader.hpp"

namespace gpumr {
namespace {

struct MergeSizes {
  // Small frames let more runs merge at once; large ones compress better and read faster.
  std::size_t frame_bytes;
  // Of a range, without the frames that cross its ends.
  std::size_t range_bytes;
  // With those frames, which long keys make large. One worker then takes half the budget.
  std::size_t most_range_bytes;
  std::size_t most_runs;

  explicit MergeSizes(Context& context) {
    const std::size_t limit = context.memory().limit();
    const std::size_t tuned = context.tuning().range_bytes;
    frame_bytes = tuned != 0 ? tuned / 4 + 1 : std::clamp(limit / 16384, 8 * kKiB, 32 * kKiB);
    range_bytes = tuned != 0 ? tuned : std::min(limit / 64, 64 * kMiB);
    most_range_bytes = std::min(limit / 2 / kRangeWorkFactor, 512 * kMiB);
    most_runs = tuned != 0 ? 8 : range_bytes / 2 / frame_bytes;
  }
};

// How many of the first runs can be planned at once.
std::size_t fan_in(StoredRuns runs, const MergeSizes& sizes) {
  std::size_t count = 0;
  for (std::size_t bytes = 0; count < std::min(runs.size(), sizes.most_runs); ++count) {
    bytes += runs[count]->cursor_bytes();
    if (count >= 2 && bytes > sizes.most_range_bytes) break;
  }
  return count;
}

}  // namespace

void RunStore::add(const Ranges& ranges, bool may_stay_resident) {
  const std::scoped_lock lock(mutex_);
  runs_.push_back(std::make_unique<StoredRun>(ranges, MergeSizes(disk_.context).frame_bytes,
                                              may_stay_resident, disk_));
}

std::unique_ptr<Ranges> RunStore::merged(const Merger& merger) {
  MergeSizes sizes(disk_.context);
  const auto size_of = [](const auto& run) { return run->frames().size(); };
  std::ranges::sort(runs_, {}, size_of);
  // A run with no frames may not know the size of a value.
  while (runs_.size() > 1 && size_of(runs_.front()) == 0) runs_.erase(runs_.begin());
  for (;;) {
    // The smallest runs go first, and only as many as it takes to let the rest merge at once.
    std::size_t count = fan_in(runs_, sizes);
    if (count < runs_.size()) count = std::min(count, runs_.size() - count + 1);
    auto ranges = merge_runs(StoredRuns(runs_).first(count), merger, sizes.range_bytes, disk_);
    if (count > 2 && ranges->largest_range_bytes() > sizes.most_range_bytes) {
      sizes.most_runs = (count + 1) / 2;
      continue;
    }
    if (count == runs_.size()) return ranges;
    auto run = std::make_unique<StoredRun>(*ranges, sizes.frame_bytes, false, disk_);
    for (std::size_t at = 0; at < count; ++at) runs_[at]->free_disk();
    runs_.erase(runs_.begin(), runs_.begin() + static_cast<std::ptrdiff_t>(count));
    const auto place = std::ranges::upper_bound(runs_, size_of(run), {}, size_of);
    runs_.insert(place, std::move(run));
  }
}

}  // namespace gpumr
