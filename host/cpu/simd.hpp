// Chooses among the versions of a function that Highway compiled, without loading libhwy.
//
// A file includes this header, then follows Highway's foreach_target pattern, as scanner.cpp does.
#pragma once

#include <cstdint>

#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#define HWY_IS_DEBUG_BUILD 0  // its assertions live in the library

namespace gpumr {

enum class Simd : std::uint8_t { baseline, avx2, avx512 };

// The best that this CPU has, or a lower one that the variable GPUMR_SIMD names.
Simd simd_level();
const char* simd_name(Simd level);

}  // namespace gpumr

#if defined(__x86_64__) && !defined(__AVX2__)
#define GPUMR_SIMD_PICK(function)                                     \
  (::gpumr::simd_level() == ::gpumr::Simd::avx512 ? &N_AVX3::function \
   : ::gpumr::simd_level() == ::gpumr::Simd::avx2 ? &N_AVX2::function \
                                                  : &HWY_STATIC_DISPATCH(function))
#else
#define GPUMR_SIMD_PICK(function) (&HWY_STATIC_DISPATCH(function))
#endif
