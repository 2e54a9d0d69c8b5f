// ByteScan (kernels/text/scan.hpp) for a whole warp.
//
// Every lane runs the same pass on the same fragment, so all take the same branches and store the
// same bytes. Only in these loops does each lane take its own bytes, which makes the loads
// coalesce.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/intrinsics.cuh"
#include "gpumr/kernels/text/scan.hpp"

namespace gpumr::gpu {

class WarpScan {
 public:
  static constexpr bool kHasVectors = false;

  GPUMR_DEVICE static void sync() { __syncwarp(); }

  template <int kRows = 1, class Predicate>
  GPUMR_DEVICE static std::size_t first_where(std::size_t from, std::size_t limit,
                                              const Predicate& holds) {
    for (; from < limit; from += kRows * kWarpLanes) {
      unsigned rows = 0;
#pragma unroll
      for (unsigned row = 0; row < kRows; ++row) {
        const std::size_t at = from + row * kWarpLanes + lane_index();
        if (at < limit && holds(at)) rows |= 1U << row;
      }
      if (kRows > 1 && !__any_sync(kWholeWarp, rows != 0)) continue;
      for (unsigned row = 0; row < kRows; ++row) {
        const unsigned lanes = __ballot_sync(kWholeWarp, (rows >> row & 1) != 0);
        if (lanes != 0) return from + row * kWarpLanes + __ffs(lanes) - 1;
      }
    }
    return limit;
  }

  template <class Test>
  GPUMR_DEVICE static std::uint64_t bits_before(const char* at, const char* end, const Test& test) {
    static_assert(kLineStride == 2 * kWarpLanes);
    const char* const low = at + lane_index();
    const char* const high = low + kWarpLanes;
    const bool low_passes = low < end && test(static_cast<std::uint8_t>(*low));
    const bool high_passes = high < end && test(static_cast<std::uint8_t>(*high));
    const std::uint64_t low_bits = __ballot_sync(kWholeWarp, low_passes);
    return std::uint64_t{__ballot_sync(kWholeWarp, high_passes)} << kWarpLanes | low_bits;
  }

  template <int kStride = kLineStride, class Test>
  GPUMR_DEVICE static const char* find(const char* at, const char* end, const Test& test) {
    return at + first_where<kStride == kLineStride ? kLongRows : 1>(
                    0, end - at,
                    [&](std::size_t place) { return test(static_cast<std::uint8_t>(at[place])); });
  }

  template <int kStride = kLineStride, class Test>
  GPUMR_DEVICE static std::size_t copy_until(const char* from, const char* end, char* out,
                                             const Test& test) {
    return copy(from, find<kStride>(from, end, test), out) - out;
  }

  template <class Test, class Visit>
  GPUMR_DEVICE static void for_each(Text text, const Test& test, Visit&& visit) {
    for (const char* at = text.begin(); (at = find(at, text.end(), test)) < text.end(); ++at) {
      visit(at);
    }
  }

  GPUMR_DEVICE static char* copy(const char* from, const char* end, char* out) {
    sync();
    copy_share(from, end - from, out, lane_index());
    sync();
    return out + (end - from);
  }

  // One lane's part of a copy.
  GPUMR_DEVICE static void copy_share(const char* __restrict__ from, std::size_t size,
                                      char* __restrict__ out, unsigned lane) {
#pragma unroll 4
    for (std::size_t at = lane; at < size; at += kWarpLanes) out[at] = from[at];
  }

  GPUMR_DEVICE static const char* find_invalid_utf8(const char* at, const char* end) {
    const Text text(at, end - at);
    const auto is_invalid = [&](std::size_t place) {
      if (text.byte(place) < 0x80) return false;
      const std::size_t start = character_start(text, place);
      const Utf8Char character = decode_utf8(text, start);
      return !character.valid() || start + character.bytes <= place;
    };
    return at + first_where<kLongRows>(0, text.size(), is_invalid);
  }

 private:
  // Rows of a byte a lane that are loaded before any is waited for, where the end is likely far.
  static constexpr int kLongRows = 4;
};

}  // namespace gpumr::gpu
