// The CPU backend. Only the mapper is compiled for each job.
#pragma once

#include <memory>
#include <mutex>

#include "gpumr/host/backend/backend.hpp"
#include "gpumr/host/base/reusable.hpp"
#include "gpumr/host/cpu/cpu_mapper.hpp"
#include "gpumr/host/cpu/key_sorter.hpp"
#include "gpumr/host/cpu/scanner.hpp"

namespace gpumr::cpu {

template <class Job>
class CpuBackend final : public Backend {
 public:
  CpuBackend(const Job& job, MakeRecordFinder make_finder, const BackendSetup& setup)
      : job_(job), make_finder_(std::move(make_finder)), collector_(setup, ops_for(job_)) {
    totals_.counters.resize(Job::kCounters);
  }

  std::unique_ptr<Mapper> make_mapper() override {
    auto finder = make_finder_ ? make_finder_() : make_scanner(Job::kRecords);
    return std::make_unique<CpuMapper<Job>>(job_, collector_, std::move(finder),
                                            [this](const MapTotals& totals) {
                                              const std::scoped_lock lock(totals_mutex_);
                                              totals_ += totals;
                                            });
  }
  void relieve() override { collector_.spill(false); }
  MapTotals end_map() override { return totals_; }
  std::unique_ptr<Ranges> finish(CountFilter filter) override { return collector_.sort(filter); }
  void merge(std::span<const RunView> slices, Run& merged) override {
    sorters_.borrow()->merge(slices, collector_.ops(), merged);
  }

 private:
  using Value = typename Job::Value;

  static JobOps ops_for(const Job& job) {
    static constexpr auto kJob = [](const void* erased) { return static_cast<const Job*>(erased); };
    return {
        sizeof(Value), &job,
        [](const void* erased, char* into, const char* other) {
          store(into, kJob(erased)->combine(load<Value>(into), load<Value>(other)));
        },
        [](const void* erased, Text key, int parts) { return kJob(erased)->partition(key, parts); },
        [](const void* erased, Text key) { return kJob(erased)->describe(key); }};
  }

  Job job_;
  MakeRecordFinder make_finder_;
  Collector collector_;
  Reusable<KeySorter> sorters_;
  std::mutex totals_mutex_;
  MapTotals totals_;
};

// Without `make_finder`, the records are the job's words or lines.
template <class Job>
std::unique_ptr<Backend> make_backend(const Job& job, const BackendSetup& setup,
                                      MakeRecordFinder make_finder = {}) {
  return std::make_unique<CpuBackend<Job>>(job, std::move(make_finder), setup);
}

}  // namespace gpumr::cpu
