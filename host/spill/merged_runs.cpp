#include "gpumr/host/spill/merged_runs.hpp"

#include <algorithm>
#include <vector>

#include "gpumr/host/base/reusable.hpp"
#include "gpumr/host/spill/frame.hpp"

namespace gpumr {
namespace {

// A frame that crosses a cut is decoded twice, so a range holds this many times such frames' bytes.
constexpr std::size_t kRangePerCrossing = 6;

// Where a cut falls in one run: the frame that crosses it, or else an empty place between frames.
struct Crossing {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

class MergedRuns final : public Ranges {
 public:
  MergedRuns(StoredRuns runs, Merger merger, std::size_t most_range_bytes, Spool::Disk& disk)
      : runs_(runs), merger_(std::move(merger)), cuts_(disk, false) {
    plan(most_range_bytes, disk.context.cancel());
  }

  std::size_t size() const override { return cut_offsets_.size() - 2; }
  std::size_t largest_range_bytes() const override { return largest_bytes_; }

  void load(std::size_t range, Run& merged) const override {
    auto work = work_.borrow();
    work->cuts.clear();
    work->cuts.value_bytes = runs_.size() * sizeof(Crossing);
    cuts_.read(cut_offsets_[range], cut_offsets_[range + 2], work->scratch, work->cuts);
    const RunView cuts = work->cuts.view();

    // One Run holds all that is decoded: a buffer for each stored run would keep its largest size.
    Run& decoded = work->decoded;
    decoded.clear();
    decoded.value_bytes = runs_.front()->value_bytes();
    std::vector<std::size_t> starts{0};
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      const auto crossing = [&](std::size_t cut) {
        return gpumr::load<Crossing>(cuts.value_data(cut) + run * sizeof(Crossing));
      };
      runs_[run]->frames().read(crossing(0).begin, crossing(1).end, work->scratch, decoded);
      starts.push_back(decoded.size());
    }
    // No frame crosses a cut of a lone run.
    if (runs_.size() == 1) return std::swap(merged, decoded);

    std::vector<RunView> slices;
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      const RunView all = decoded.view().slice(starts[run], starts[run + 1]);
      const std::size_t begin = all.lower_bound(cuts.key(0));
      const std::size_t end = range + 1 < size() ? all.lower_bound(cuts.key(1)) : all.size;
      if (begin < end) slices.push_back(all.slice(begin, end));
    }
    if (slices.size() > 1) return merger_.merge(slices, merged);
    merged.clear();
    merged.value_bytes = decoded.value_bytes;
    if (!slices.empty()) merged.append(slices.front());
  }

 private:
  struct Work {
    Spool::Scratch scratch;
    Run cuts;
    Run decoded;
  };

  // Takes the frames of all runs in the order of their lower bounds.
  void plan(std::size_t most_range_bytes, const Cancel& cancel) {
    Spool::Scratch scratch;
    std::vector<StoredRun::Cursor> cursors;
    std::vector<std::size_t> heap;
    for (const auto& run : runs_) {
      if (!cursors.emplace_back(*run, scratch).at_end()) heap.push_back(cursors.size() - 1);
    }
    const auto lower_of = [&](std::size_t run) { return cursors[run].lower(); };
    const auto later = [&](std::size_t a, std::size_t b) { return lower_of(b) < lower_of(a); };
    std::ranges::make_heap(heap, later);

    std::vector<StoredRun::FrameSize> last_taken(runs_.size());
    std::vector<Crossing> crossings(runs_.size());
    std::size_t bytes = 0;
    std::size_t wanted_bytes = 0;
    const auto cut_at = [&](Text key) {
      cancel.check();
      bytes = 0;
      for (std::size_t run = 0; run < runs_.size(); ++run) {
        if (!cursors[run].at_end() && lower_of(run) == key) last_taken[run] = {};
        const std::uint64_t end = cursors[run].offset();
        crossings[run] = {end - last_taken[run].stored_bytes, end};
        bytes += last_taken[run].bytes;
      }
      wanted_bytes =
          bytes + std::clamp<std::size_t>(std::max(merger_.range_bytes, kRangePerCrossing * bytes),
                                          1, most_range_bytes);
      add_cut(key, crossings, scratch);
    };

    cut_at({});
    while (!heap.empty()) {
      std::ranges::pop_heap(heap, later);
      const std::size_t run = heap.back();
      if (bytes >= wanted_bytes) cut_at(lower_of(run));
      last_taken[run] = cursors[run].size();
      bytes += last_taken[run].bytes;
      largest_bytes_ = std::max(largest_bytes_, bytes);
      cursors[run].advance();
      cursors[run].at_end() ? heap.pop_back() : void(std::ranges::push_heap(heap, later));
    }
    cut_at({});
  }

  void add_cut(Text key, std::span<const Crossing> crossings, Spool::Scratch& scratch) {
    Run cut{.value_bytes = crossings.size_bytes()};
    cut.append(key, crossings.data());
    scratch.stored.clear();
    encode_frame(cut.view(), scratch.coded, scratch.stored);
    cuts_.append(scratch.stored.view());
    cut_offsets_.push_back(cuts_.size());
  }

  StoredRuns runs_;
  Merger merger_;
  // A frame of one record for each cut: the first key of a range, with every run's Crossing. The
  // last cut ends the last range, and its key means nothing.
  Spool cuts_;
  std::vector<std::uint64_t> cut_offsets_{0};
  std::size_t largest_bytes_ = 0;
  mutable Reusable<Work> work_;
};

}  // namespace

std::unique_ptr<Ranges> merge_runs(StoredRuns runs, const Merger& merger,
                                   std::size_t most_range_bytes, Spool::Disk& disk) {
  return std::make_unique<MergedRuns>(runs, merger, most_range_bytes, disk);
}

}  // namespace gpumr
