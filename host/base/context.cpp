#include "gpumr/host/base/context.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <thread>
#include <vector>

#include "gpumr/host/base/machine.hpp"
#include "gpumr/kernels/limits.hpp"

namespace gpumr {
namespace {

constexpr std::size_t kLeastMemoryBytes = 64 * kMiB;
// The program and its libraries, and each thread's stack, caches and share of the heap.
constexpr std::size_t kProgramBytes = 8 * kMiB;
constexpr std::size_t kThreadBytes = 3 * kMiB;
// Fewer threads, rather than let them take more than a quarter of the budget.
constexpr std::size_t kBudgetPerThreadBytes = 4 * kThreadBytes;

std::size_t memory_limit(const Options& options) {
  if (options.memory == 0) return std::max(free_memory_bytes() / 5 * 3, kLeastMemoryBytes);
  if (options.memory < kLeastMemoryBytes) {
    throw UsageError(fmt::format("--memory: {} is too little; use {}M or more",
                                 readable_size(options.memory), kLeastMemoryBytes / kMiB));
  }
  return options.memory;
}

unsigned thread_count(const Options& options, std::size_t memory_bytes) {
  const unsigned wanted = options.threads != 0 ? options.threads : usable_cpus();
  return static_cast<unsigned>(std::min<std::size_t>(wanted, memory_bytes / kBudgetPerThreadBytes));
}

}  // namespace

Context::Context(Options options)
    : options_(std::move(options)),
      memory_(memory_limit(options_)),
      threads_(thread_count(options_, memory_.limit())),
      overhead_(memory_, kProgramBytes + threads_ * kThreadBytes),
      cancel_(options_.cancel) {
  if (options_.reducers < 0 || options_.reducers > kMaxReducers) {
    throw UsageError(
        fmt::format("--reducers: {} is not from 1 to {}", options_.reducers, kMaxReducers));
  }
  report_.threads = threads_;
}

std::string Context::temp_dir() const {
  if (!options_.temp_dir.empty()) return options_.temp_dir;
  if (const char* set = secure_getenv("TMPDIR"); set != nullptr && *set != '\0') return set;
  if (options_.output == "-" || options_.output.empty()) return P_tmpdir;
  std::filesystem::path output = std::filesystem::absolute(options_.output);
  if (!output.has_filename()) output = output.parent_path();
  return output.parent_path();
}

void Context::run_workers(unsigned count, const std::function<void(unsigned)>& work) {
  const auto guarded = [this](const auto& action) {
    try {
      action();
    } catch (...) {
      fail(std::current_exception());
    }
  };
  {
    std::vector<std::jthread> others;
    guarded([&] {
      for (unsigned worker = 1; worker < count; ++worker) {
        others.emplace_back([&, worker] { guarded([&] { work(worker); }); });
      }
      if (count > 0) work(0);
    });
  }
  rethrow_failure();
}

void Context::for_each(std::size_t count, const std::function<void(std::size_t, unsigned)>& work) {
  std::atomic<std::size_t> next = 0;
  run_workers(static_cast<unsigned>(std::min<std::size_t>(threads_, count)), [&](unsigned worker) {
    for (std::size_t index = next++; index < count; index = next++) {
      cancel_.check();
      work(index, worker);
    }
  });
}

void Context::fail(std::exception_ptr failure) noexcept {
  {
    const std::scoped_lock lock(report_mutex_);
    if (!failure_) failure_ = std::move(failure);
  }
  cancel_.request();
}

void Context::rethrow_failure() {
  const std::scoped_lock lock(report_mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

void Context::notice(std::string message) {
  record([&](Report& report) { report.notices.push_back(std::move(message)); });
}

void Context::begin_phase(const char* name) {
  if (progress_.on_phase) progress_.on_phase(name);
  record([&](Report& report) {
    const Clock::time_point now = Clock::now();
    const std::chrono::duration<double> elapsed = now - std::exchange(phase_start_, now);
    report.seconds[progress_.phase.exchange(name)] += elapsed.count();
  });
}

Report Context::finish() {
  begin_phase("done");
  report_.seconds["total"] = std::chrono::duration<double>(Clock::now() - start_).count();
  report_.input_bytes = progress_.input_bytes;
  report_.peak_memory_bytes = peak_resident_bytes();
  return report_;
}

}  // namespace gpumr
