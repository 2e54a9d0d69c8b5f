// Copies and compares short keys with few branches, by going past their ends.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "gpumr/kernels/bytes.hpp"
#include "gpumr/kernels/text.hpp"

namespace gpumr {

// How far past the end wide_copy may read and write.
inline constexpr std::size_t kWideCopyBytes = 64;

// The two stretches, with what follows them, must not overlap.
GPUMR_INLINE void wide_copy(char* to, const char* from, std::size_t bytes) {
  if (bytes <= kWideCopyBytes) [[likely]] {
    std::memcpy(to, from, kWideCopyBytes);
  } else {
    std::memcpy(to, from, bytes);
  }
}

// Copies just `bytes`, without a call for the usual size.
GPUMR_INLINE void copy_value(char* to, const char* from, std::size_t bytes) {
  if (bytes == sizeof(std::uint64_t)) [[likely]] {
    std::memcpy(to, from, sizeof(std::uint64_t));
  } else {
    std::memcpy(to, from, bytes);
  }
}

// How many leading bytes two padded texts share.
GPUMR_INLINE std::size_t shared_prefix(Text a, Text b) {
  const std::size_t most = std::min(a.size(), b.size());
  for (std::size_t at = 0; at < most; at += 8) {
    const auto differ = load<std::uint64_t>(a.data() + at) ^ load<std::uint64_t>(b.data() + at);
    if (differ != 0) return std::min(most, at + std::countr_zero(differ) / 8);
  }
  return most;
}

// The shortest start of `key` that is above `below`, which is below `key`. Both are padded.
inline Text separator(Text below, Text key) { return key.substr(0, shared_prefix(below, key) + 1); }

}  // namespace gpumr
