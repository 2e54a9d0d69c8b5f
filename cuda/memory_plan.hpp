// How the backend shares out pinned and device memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/host/base/context.hpp"

namespace gpumr::gpu {

// One is filled, one waits for its last copies and one is mapped.
inline constexpr std::size_t kDeviceBlocks = 3;

struct MemoryPlan {
  struct Needs {
    std::size_t device_bytes;  // that are free for the plan
    std::size_t scratch_per_byte;
    unsigned resident_blocks;
    std::uint64_t expected_bytes;
  };

  // Throws Error if the device has too little.
  MemoryPlan(const Needs& needs, Context& context);

  std::size_t pinned_bytes;  // each of a lane's two buffers
  std::size_t block_bytes;   // input read at a time
  std::size_t batch_bytes;   // the host's records sent at a time
  std::size_t first_device_block_bytes;
  std::size_t device_block_bytes;
  std::size_t record_bytes;  // collected records, with what it takes to sort them
  std::size_t range_bytes;
  unsigned map_blocks;
};

}  // namespace gpumr::gpu
