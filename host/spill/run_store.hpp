// Holds the runs that backends give up, and merges them within the memory budget.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "gpumr/host/spill/stored_run.hpp"

namespace gpumr {

// A backend's merge(), and how many bytes it would like at a time.
struct Merger {
  std::function<void(std::span<const RunView> slices, Run& merged)> merge;
  std::size_t range_bytes = 0;
};

class RunStore {
 public:
  explicit RunStore(Context& context) : context_(context) {}

  bool empty() const { return runs_.empty(); }
  // Safe for many threads.
  void add(const Ranges& ranges, bool may_stay_resident, const Merger& merger);
  // All runs as one. The last call; the result refers to the store.
  std::unique_ptr<Ranges> merged(const Merger& merger);

 private:
  void merge_smallest(const Merger& merger, std::size_t excess_bytes);
  std::size_t fan_in_bytes() const;
  std::size_t frame_bytes(std::uint64_t run_bytes) const;

  Context& context_;
  std::mutex mutex_;
  StoredRun::Disk disk_;
  std::vector<std::unique_ptr<StoredRun>> runs_;
};

}  // namespace gpumr
