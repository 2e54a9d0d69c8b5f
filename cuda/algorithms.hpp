// Thrust's algorithms over fixed types, compiled once. All take fewer than 2^31 items, and draw
// their scratch from the stream's pool.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/cuda/device.hpp"
#include "gpumr/kernels/slot.cuh"

namespace gpumr::gpu {

// Replaces each number with the sum of those before it. To get the total, scan one more.
void exclusive_sum(Stream& stream, std::uint32_t* numbers, std::size_t count);
void exclusive_sum(Stream& stream, std::uint64_t* numbers, std::size_t count);

// Sorts `keys`, whose far bytes are in `arena`, and moves `slots` with them.
void sort_by_key(Stream& stream, SortKey* keys, std::uint32_t* slots, std::size_t count,
                 const Word* arena);
// Writes the size of each group of equal sorted keys, and returns how many there are. It waits for
// the stream.
std::size_t count_by_key(Stream& stream, const SortKey* keys, std::uint32_t* sizes,
                         std::size_t count, const Word* arena);

}  // namespace gpumr::gpu
