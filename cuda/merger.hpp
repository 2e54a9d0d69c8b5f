// Merges sorted slices by shuffling them again, as many merges at once as the memory allows.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <span>

#include "gpumr/cuda/lane.hpp"
#include "gpumr/cuda/store.hpp"

namespace gpumr::gpu {

class DeviceMerger {
 public:
  DeviceMerger(const JobKernels& job, Lanes& lanes, std::size_t room_bytes)
      : job_(job), lanes_(lanes), room_bytes_(room_bytes) {}

  // Safe for many threads.
  void merge(std::span<const RunView> slices, Run& merged);

 private:
  class Reservation;

  void append(std::span<const RunView> slices, Run& merged);

  const JobKernels& job_;
  Lanes& lanes_;
  const std::size_t room_bytes_;
  std::mutex mutex_;
  std::condition_variable released_;
  std::size_t reserved_bytes_ = 0;
};

}  // namespace gpumr::gpu
