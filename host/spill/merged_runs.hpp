// Cuts stored runs at the same keys, and merges one such range at a time.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "gpumr/host/spill/stored_run.hpp"

namespace gpumr {

// A backend's merge(), and how many bytes it would like at a time.
struct Merger {
  std::function<void(std::span<const RunView> slices, Run& merged)> merge;
  std::size_t range_bytes = 0;
};

using StoredRuns = std::span<const std::unique_ptr<StoredRun>>;

// Reads only the indexes. A range has `most_range_bytes` at most, besides the frames that cross its
// ends. The result refers to the runs and the disk.
std::unique_ptr<Ranges> merge_runs(StoredRuns runs, const Merger& merger,
                                   std::size_t most_range_bytes, Spool::Disk& disk);

}  // namespace gpumr
