// The limits that the manual states.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpumr {

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = 1024 * kKiB;
inline constexpr std::size_t kGiB = 1024 * kMiB;

// A key as the user sees it. Encoded, with a value appended, it can be longer but stays under 2^30.
inline constexpr std::size_t kMaxKeyBytes = 16 * kMiB;
// A line that must be read whole.
inline constexpr std::size_t kMaxLineBytes = 256 * kMiB;
inline constexpr std::uint64_t kMaxCount = INT64_MAX;
// Part names have five digits.
inline constexpr int kMaxReducers = 100'000;

// Every buffer of text or keys is followed by this many readable bytes, of any content, so that
// wide loads need no bounds check.
inline constexpr std::size_t kPaddingBytes = 128;

}  // namespace gpumr
