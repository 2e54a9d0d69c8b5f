#include "gpumr/host/spill/run_store.hpp"

#include <algorithm>
#include <numeric>

#include "gpumr/host/base/reusable.hpp"

namespace gpumr {
namespace {

// Shares of the memory budget.
constexpr std::size_t kIndexShare = 16;   // the indexes of all runs
constexpr std::size_t kRangeShare = 64;   // one range of a merge, before kRangeWorkFactor
constexpr std::size_t kFanInShare = 128;  // one frame from each run of a merge

using Runs = std::span<const std::unique_ptr<StoredRun>>;

template <class Measure>
std::uint64_t total(Runs runs, Measure measure) {
  std::uint64_t sum = 0;
  for (const auto& run : runs) sum += std::invoke(measure, *run);
  return sum;
}

// Cuts runs at the same keys, and merges one such range at a time.
class MergedRuns final : public Ranges {
 public:
  MergedRuns(Runs runs, Merger merger, Context& context) : runs_(runs), merger_(std::move(merger)) {
    // A frame that a cut falls in is decoded twice, so ranges hold several frames of each run.
    const std::size_t straddling = total(runs, &StoredRun::largest_frame_bytes);
    std::size_t range_bytes = context.tuning().range_bytes;
    if (range_bytes == 0) {
      range_bytes = std::min(std::max(merger_.range_bytes, 6 * straddling),
                             std::min(context.memory().limit() / kRangeShare, 64 * kMiB));
    }
    std::vector<const StoredRun::Frame*> frames;
    for (const auto& run : runs) {
      for (const StoredRun::Frame& frame : run->frames()) frames.push_back(&frame);
    }
    std::ranges::sort(frames, {}, &StoredRun::Frame::lower);
    cuts_.emplace_back();
    std::size_t bytes = 0;
    for (const StoredRun::Frame* frame : frames) {
      if (bytes >= range_bytes && Text(frame->lower) != cuts_.back()) {
        cuts_.emplace_back(frame->lower);
        bytes = 0;
      }
      bytes += frame->bytes;
      largest_bytes_ = std::max(largest_bytes_, bytes + straddling);
    }
  }

  std::size_t size() const override { return cuts_.size(); }
  std::size_t largest_range_bytes() const override { return largest_bytes_; }

  void load(std::size_t range, Run& merged) const override {
    const auto high = range + 1 < cuts_.size() ? std::optional(cuts_[range + 1]) : std::nullopt;
    auto work = work_.borrow();
    // One Run holds all that is decoded: a buffer for each stored run would keep its largest size.
    Run& decoded = work->decoded;
    decoded.clear();
    std::vector<std::pair<std::size_t, std::size_t>> bounds;
    for (const auto& run : runs_)
      bounds.push_back(run->read(cuts_[range], high, work->scratch, decoded));
    std::vector<RunView> slices;
    for (const auto& [begin, end] : bounds) {
      if (begin < end) slices.push_back(decoded.view().slice(begin, end));
    }
    if (slices.size() > 1) return merger_.merge(slices, merged);
    merged.clear();
    merged.value_bytes = decoded.value_bytes;
    if (!slices.empty()) merged.append(slices.front());
  }

 private:
  struct Work {
    StoredRun::Scratch scratch;
    Run decoded;
  };

  Runs runs_;
  Merger merger_;
  std::vector<Text> cuts_;  // where each range starts
  std::size_t largest_bytes_ = 0;
  mutable Reusable<Work> work_;
};

}  // namespace

// Small frames let more runs merge at once; large ones keep the index small.
std::size_t RunStore::frame_bytes(std::uint64_t run_bytes) const {
  if (const std::size_t tuned = context_.tuning().range_bytes; tuned != 0) return tuned / 4 + 1;
  const std::size_t limit = context_.memory().limit();
  const std::size_t most_frames = limit / kIndexShare / sizeof(StoredRun::Frame) / 8;
  return std::max<std::size_t>(std::clamp(limit / 16384, 8 * kKiB, 32 * kKiB),
                               run_bytes / most_frames);
}

void RunStore::add(const Ranges& ranges, bool may_stay_resident, const Merger& merger) {
  const std::scoped_lock lock(mutex_);
  runs_.push_back(
      std::make_unique<StoredRun>(ranges, frame_bytes(0), may_stay_resident, disk_, context_));
  // Only a full group is merged, so that no record is rewritten more often than levels need.
  if (total(runs_, &StoredRun::index_bytes) > context_.memory().limit() / kIndexShare &&
      total(runs_, &StoredRun::largest_frame_bytes) > fan_in_bytes()) {
    merge_smallest(merger, SIZE_MAX);
  }
}

std::unique_ptr<Ranges> RunStore::merged(const Merger& merger) {
  while (runs_.size() > 2) {
    const std::size_t straddling = total(runs_, &StoredRun::largest_frame_bytes);
    if (straddling <= fan_in_bytes()) break;
    merge_smallest(merger, straddling - fan_in_bytes());
  }
  return std::make_unique<MergedRuns>(runs_, merger, context_);
}

std::size_t RunStore::fan_in_bytes() const {
  const std::size_t tuned = context_.tuning().range_bytes;
  return tuned != 0 ? 2 * tuned : std::min(context_.memory().limit() / kFanInShare, 64 * kMiB);
}

// Replaces the smallest runs with one: as many as fit, or as it takes to lose `excess_bytes` of
// fan-in.
void RunStore::merge_smallest(const Merger& merger, std::size_t excess_bytes) {
  if (runs_.size() < 2) return;
  std::ranges::sort(runs_, {}, &StoredRun::bytes);
  std::size_t count = 2;
  for (std::size_t used = total(Runs(runs_).first(2), &StoredRun::largest_frame_bytes);
       count < runs_.size() && used / 2 < excess_bytes; ++count) {
    used += runs_[count]->largest_frame_bytes();
    if (used > fan_in_bytes()) break;
  }
  const Runs group = Runs(runs_).first(count);
  auto merged = std::make_unique<StoredRun>(MergedRuns(group, merger, context_),
                                            frame_bytes(total(group, &StoredRun::bytes)), false,
                                            disk_, context_);
  runs_.erase(runs_.begin(), runs_.begin() + static_cast<std::ptrdiff_t>(count));
  runs_.push_back(std::move(merged));
}

}  // namespace gpumr
