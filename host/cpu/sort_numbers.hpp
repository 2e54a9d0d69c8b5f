// Sorts 64-bit numbers without a branch that depends on them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpumr::cpu {

// Orders distinct numbers by their top `bytes` bytes. Both arrays are padded and hold `count`; the
// one that is returned has the result.
std::uint64_t* sort_numbers(std::uint64_t* numbers, std::uint64_t* spare, std::size_t count,
                            unsigned bytes);

}  // namespace gpumr::cpu
