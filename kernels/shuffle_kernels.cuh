// The kernels of the shuffle that call a job's `partition` and `combine`.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/intrinsics.cuh"
#include "gpumr/kernels/map_arguments.cuh"

namespace gpumr::gpu {

template <class Job>
__global__ void partition_keys(const Job* __restrict__ job, Slots slots, const std::uint32_t* order,
                               std::size_t count, int partitions, int* results) {
  for (std::size_t at = grid_thread(); at < count; at += grid_threads()) {
    results[at] = job->partition(slots.text(order[at]), partitions);
  }
}

// A group may hold one record or all of them, so values combine as a tree over the sorted order.
// After fold_level() for 1, 16, 256 and so on, a place that is a multiple of such a power holds
// that many values, or as many as its group has left.
inline constexpr int kFoldBits = 4;

template <class Job>
GPUMR_DEVICE void fold_into(const Job& job, const Slots& slots, std::uint32_t slot,
                            std::uint32_t other) {
  auto& into = slots.value<typename Job::Value>(slot);
  into = job.combine(into, slots.value<typename Job::Value>(other));
}

template <class Job>
__global__ void fold_level(const Job* __restrict__ job, Slots slots, Groups groups,
                           std::size_t step) {
  const std::size_t span = step << kFoldBits;
  for (std::size_t at = grid_thread() * span; at < groups.records; at += grid_threads() * span) {
    const std::size_t group =
        first_where(groups.size, [&](std::size_t later) { return groups.starts[later + 1] > at; });
    const std::size_t end = groups.starts[group + 1];
    for (std::size_t other = at + step; other < end && other < at + span; other += step) {
      fold_into(*job, slots, groups.order[at], groups.order[other]);
    }
  }
}

// Leaves each group's value in its first slot.
template <class Job>
__global__ void fold_groups(const Job* __restrict__ job, Slots slots, Groups groups) {
  for (std::size_t group = grid_thread(); group < groups.size; group += grid_threads()) {
    const std::uint32_t first = groups.starts[group];
    if (first == 0) continue;  // a multiple of every power
    for (std::uint32_t at = first;;) {
      at += 1U << (__ffs(at) - 1) / kFoldBits * kFoldBits;
      if (at >= groups.starts[group + 1]) break;
      fold_into(*job, slots, groups.order[first], groups.order[at]);
    }
  }
}

}  // namespace gpumr::gpu
