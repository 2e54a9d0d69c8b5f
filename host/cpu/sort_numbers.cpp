#include "gpumr/host/cpu/sort_numbers.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "gpumr/host/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpumr/host/cpu/sort_numbers.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpumr::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// A number's place is how many are below it. Quadratic, but the fastest way for a few.
void sort_by_rank(const std::uint64_t* numbers, std::uint64_t* sorted, std::size_t count) {
  const hn::CappedTag<std::uint64_t, 8> d;
  for (std::size_t at = 0; at < count; at += hn::Lanes(d)) {
    const auto mine = hn::LoadU(d, numbers + at);
    auto below = hn::Zero(d);
    for (std::size_t other = 0; other < count; ++other) {
      below = hn::Sub(below, hn::VecFromMask(d, hn::Lt(hn::Set(d, numbers[other]), mine)));
    }
    // Lanes past the end write to the padding.
    const auto places = hn::IfThenElse(hn::FirstN(d, count - at), below, hn::Set(d, count));
    std::uint64_t ranks[8];
    hn::StoreU(places, d, ranks);
    for (std::size_t lane = 0; lane < hn::Lanes(d); ++lane)
      sorted[ranks[lane]] = numbers[at + lane];
  }
}

}  // namespace gpumr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpumr::cpu {

std::uint64_t* sort_numbers(std::uint64_t* numbers, std::uint64_t* spare, std::size_t count,
                            unsigned bytes) {
  static const auto by_rank = GPUMR_SIMD_PICK(sort_by_rank);
  static const std::size_t most_by_rank = std::size_t{48} << static_cast<int>(simd_level());
  if (count <= most_by_rank) {
    by_rank(numbers, spare, count);
    return spare;
  }
  std::array<std::array<std::uint32_t, 256>, 8> places{};
  for (std::size_t at = 0; at < count; ++at) {
    const std::uint64_t number = numbers[at];
#pragma GCC unroll 8
    for (unsigned byte = 1; byte < 8; ++byte) ++places[byte][number >> 8 * byte & 0xFF];
  }
  for (unsigned byte = 8 - bytes; byte < 8; ++byte) {
    auto& place = places[byte];
    if (place[numbers[0] >> 8 * byte & 0xFF] == count) continue;
    std::uint32_t before = 0;
    for (std::uint32_t& size : place) before += std::exchange(size, before);
    const auto* digits = reinterpret_cast<const std::uint8_t*>(numbers) + byte;
#pragma GCC unroll 4
    for (std::size_t at = 0; at < count; ++at) spare[place[digits[8 * at]]++] = numbers[at];
    std::swap(numbers, spare);
  }
  return numbers;
}

}  // namespace gpumr::cpu
#endif
