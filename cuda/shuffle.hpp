// Partitions, sorts and combines the records of a Store. These wait for its stream.
#pragma once

#include <cstddef>

#include "gpumr/cuda/store.hpp"

namespace gpumr::gpu {

// Returns one entry for each distinct key, in order, and leaves the key's value in that slot.
// The store's other slots are spent.
DeviceArray<Entry> shuffle(const Store& store, std::size_t log_used, const JobKernels& job,
                           int partitions);

// The entries whose values, which are 64-bit counts, the filter may keep.
DeviceArray<Entry> filtered(const Store& store, const DeviceArray<Entry>& entries,
                            CountFilter filter);

}  // namespace gpumr::gpu
