// The GPU backend. Only what this file launches is compiled for each job.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <type_traits>

#include "gpumr/cuda/job_kernels.hpp"
#include "gpumr/cuda/launch.cuh"
#include "gpumr/kernels/map_kernels.cuh"
#include "gpumr/kernels/shuffle_kernels.cuh"

namespace gpumr::gpu {

template <class Job>
class KernelsOf final : public JobKernels {
 public:
  KernelsOf(Stream& stream, const Job& job) : job_(job), on_device_(stream, job) {
    shape_.empty_slot.resize(shape_.layout.bytes);
    if constexpr (!std::is_void_v<typename Job::Combiner>) {
      store(&shape_.empty_slot[shape_.layout.value_offset],
            Job::Combiner::template identity<typename Job::Value>());
    }
    // This also fails where the program holds no code for the device.
    shape_.blocks_per_multiprocessor = blocks_per_multiprocessor(stream, main_kernel());
  }

  const JobShape& shape() const override { return shape_; }

  void map([[maybe_unused]] const Stream& stream, [[maybe_unused]] unsigned blocks,
           [[maybe_unused]] const MapTarget& target,
           [[maybe_unused]] const MapText& text) const override {
    if constexpr (Job::kRecords != Records::none) {
      auto* kernel = map_records<Job, MapText>;
      if constexpr (Job::kRecords == Records::words) {
        if (text.bounds == nullptr) kernel = map_words<Job>;
      }
      launch_map(stream, blocks, kernel, target, text);
    }
  }

  void add(const Stream& stream, unsigned blocks, const MapTarget& target,
           const RecordBatch& batch) const override {
    launch_map(stream, blocks, map_records<Job, RecordBatch>, target, batch);
  }

  void partition(const Stream& stream, const Slots& slots, const DeviceArray<std::uint32_t>& order,
                 int partitions, int* results) const override {
    launch(stream, grid_for(stream, order.size()), partition_keys<Job>, on_device_.get(), slots,
           order.data(), order.size(), partitions, results);
  }

  void fold(const Stream& stream, const Slots& slots, const Groups& groups) const override {
    for (std::size_t step = 1; step < groups.records; step <<= kFoldBits) {
      launch(stream, grid_for(stream, groups.records / (step << kFoldBits) + 1), fold_level<Job>,
             on_device_.get(), slots, groups, step);
    }
    launch(stream, grid_for(stream, groups.size), fold_groups<Job>, on_device_.get(), slots,
           groups);
  }

  std::string describe(Text key) const override { return job_.describe(key); }

 private:
  static unsigned blocks_per_multiprocessor(const Stream& stream, const void* kernel) {
    stream.device().bind();
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, kMapThreads, 0),
          "load the job's code");
    return std::max(blocks, 1);
  }

  // The blocks share the work equally, so any that did not fit at once would run late and alone.
  template <class Source>
  void launch_map(const Stream& stream, unsigned blocks,
                  void (*kernel)(const Job*, MapTarget, Source), const MapTarget& target,
                  const Source& source) const {
    const unsigned at_once =
        stream.device().multiprocessors() *
        blocks_per_multiprocessor(stream, reinterpret_cast<const void*>(kernel));
    launch(stream, {std::min(blocks, at_once), kMapThreads}, kernel, on_device_.get(), target,
           source);
  }

  static const void* main_kernel() {
    if constexpr (Job::kRecords == Records::words) {
      return reinterpret_cast<const void*>(&map_words<Job>);
    } else if constexpr (Job::kRecords == Records::lines) {
      return reinterpret_cast<const void*>(&map_records<Job, MapText>);
    } else {
      return reinterpret_cast<const void*>(&map_records<Job, RecordBatch>);
    }
  }

  Job job_;
  DeviceCopy<Job> on_device_;
  JobShape shape_{Job::kRecords, Job::kWantsPosition, Job::kCounters, kSlotLayout<Job>, {}, 1};
};

// Throws GpuUnusable. Without `make_finder`, the records are the job's words or lines.
template <class Job>
std::unique_ptr<Backend> make_backend(const Job& job, const BackendSetup& setup,
                                      const MakeDeviceFinder& make_finder = {}) {
  const auto make_kernels = [&](Stream& stream) -> std::unique_ptr<JobKernels> {
    return std::make_unique<KernelsOf<Job>>(stream, job);
  };
  return start_backend(make_kernels, make_finder, setup);
}

}  // namespace gpumr::gpu
