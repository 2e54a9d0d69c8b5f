// Sorts and partitions 64-bit numbers with vector instructions.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "gpumr/host/backend/record_finder.hpp"
#include "gpumr/host/base/buffer.hpp"

namespace gpumr::cpu {

// The numbers are distinct, and are left in some order. Both arrays are padded and hold `count`.
void sort_numbers(std::uint64_t* numbers, std::uint64_t* sorted, std::size_t count);

// The spans of up to `most_bytes`, and the others. Their bounds lie in `room`, in any order.
std::array<Spans, 2> split_by_size(const Spans& spans, std::size_t most_bytes,
                                   Buffer<std::uint64_t>& room);

}  // namespace gpumr::cpu
