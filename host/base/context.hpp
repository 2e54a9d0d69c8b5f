// The resources and the running totals of one job, shared by all its threads.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <string>

#include "gpumr/host/base/cancel.hpp"
#include "gpumr/host/base/memory_budget.hpp"
#include "gpumr/host/base/options.hpp"
#include "gpumr/host/base/report.hpp"

namespace gpumr {

// What the progress bar shows.
struct Progress {
  std::atomic<const char*> phase = "setup";
  std::atomic<std::uint64_t> input_bytes = 0;        // as stored; sources add to it as they read
  std::atomic<std::uint64_t> total_input_bytes = 0;  // 0 if unknown
  std::function<void(std::string_view phase)> on_phase;  // called as each begins
};

class Context {
 public:
  // Resolves the defaults for threads and memory. Throws UsageError.
  explicit Context(Options options);

  const Options& options() const { return options_; }
  const Tuning& tuning() const { return options_.tuning; }
  unsigned threads() const { return threads_; }
  MemoryBudget& memory() { return memory_; }
  Cancel& cancel() { return cancel_; }
  Progress& progress() { return progress_; }
  // Where scratch files go. It may not exist before the output folder's parents do.
  std::string temp_dir() const;

  // Runs `work(0)` ... `work(count - 1)` at once, the first on this thread. A failure goes to
  // fail(), and is rethrown when all have ended.
  void run_workers(unsigned count, const std::function<void(unsigned worker)>& work);
  // Calls `work` for each index below `count`, on up to threads() workers.
  void for_each(std::size_t count,
                const std::function<void(std::size_t index, unsigned worker)>& work);

  // Cancels the job. The first failure is the job's: the Cancelled that it causes elsewhere is not.
  void fail(std::exception_ptr failure) noexcept;
  void rethrow_failure();

  // Changes the report, under a lock.
  template <class Change>
  void record(Change&& change) {
    const std::scoped_lock lock(report_mutex_);
    change(report_);
  }
  void notice(std::string message);
  // Ends the running phase, adding its seconds to the report, and starts the one with this name.
  void begin_phase(const char* name);
  // Ends the last phase and fills in the totals.
  Report finish();

 private:
  using Clock = std::chrono::steady_clock;

  Options options_;
  MemoryBudget memory_;
  unsigned threads_;
  Lease overhead_;
  Cancel cancel_;
  Progress progress_;
  std::mutex report_mutex_;
  Report report_;
  std::exception_ptr failure_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point phase_start_ = start_;
};

}  // namespace gpumr
