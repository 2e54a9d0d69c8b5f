// Holds the runs that backends give up, and merges them within the memory budget.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "gpumr/host/spill/merged_runs.hpp"

namespace gpumr {

class RunStore {
 public:
  explicit RunStore(Context& context) : disk_{context} {}

  bool empty() const { return runs_.empty(); }
  // Safe for many threads.
  void add(const Ranges& ranges, bool may_stay_resident);
  // All runs as one, after merging in levels if they are too many. The last call, on a store that
  // is not empty; the result refers to the store.
  std::unique_ptr<Ranges> merged(const Merger& merger);

 private:
  std::mutex mutex_;
  Spool::Disk disk_;
  std::vector<std::unique_ptr<StoredRun>> runs_;
};

}  // namespace gpumr
