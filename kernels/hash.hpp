// The hash of the combining tables. It places keys and never identifies them.
#pragma once

#include <cstdint>

#include "gpumr/kernels/portable.hpp"

namespace gpumr {

// Mixes two words, so that the high and the low bits of the result depend on both.
GPUMR_HD GPUMR_INLINE std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  a ^= 0xa0761d6478bd642f;
  b ^= 0xe7037ed1a0b428db;
#ifdef __CUDA_ARCH__
  return a * b ^ __umul64hi(a, b);
#else
  const __uint128_t product = static_cast<__uint128_t>(a) * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
#endif
}

// ANDed with every hash. Tests keep two bits, to show that nothing rests on the hash.
GPUMR_HD constexpr std::uint64_t hash_mask(int bits) {
  return bits >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << bits) - 1;
}

}  // namespace gpumr
