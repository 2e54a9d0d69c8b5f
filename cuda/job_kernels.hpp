// The kernels that call a job's functions, with its type erased so that all else compiles once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "gpumr/cuda/device.hpp"
#include "gpumr/cuda/finder.hpp"
#include "gpumr/host/backend/backend.hpp"
#include "gpumr/kernels/map_arguments.cuh"

namespace gpumr::gpu {

struct JobShape {
  Records records;
  bool wants_position;
  int counters;
  SlotLayout layout;
  std::vector<char> empty_slot;  // with the combiner's identity, if it has one
  unsigned blocks_per_multiprocessor;
};

// The calls that take a stream only enqueue, and are safe from any thread.
class JobKernels {
 public:
  virtual ~JobKernels() = default;

  virtual const JobShape& shape() const = 0;
  virtual void map(const Stream& stream, unsigned blocks, const MapTarget& target,
                   const MapText& text) const = 0;
  virtual void add(const Stream& stream, unsigned blocks, const MapTarget& target,
                   const RecordBatch& batch) const = 0;
  virtual void partition(const Stream& stream, const Slots& slots,
                         const DeviceArray<std::uint32_t>& order, int partitions,
                         int* results) const = 0;
  // Leaves each group's combined value in its first slot.
  virtual void fold(const Stream& stream, const Slots& slots, const Groups& groups) const = 0;
  virtual std::string describe(Text key) const = 0;
};

using MakeJobKernels = std::function<std::unique_ptr<JobKernels>(Stream&)>;

// Throws GpuUnusable. Without `make_finder`, the records are the job's words or lines.
std::unique_ptr<Backend> start_backend(const MakeJobKernels& make_kernels,
                                       const MakeDeviceFinder& make_finder,
                                       const BackendSetup& setup);

}  // namespace gpumr::gpu
