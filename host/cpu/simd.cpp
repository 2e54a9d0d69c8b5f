#include "gpumr/host/cpu/simd.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace gpumr {
namespace {

Simd supported() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) return Simd::baseline;
  const bool avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl");
  return avx512 ? Simd::avx512 : Simd::avx2;
#else
  return Simd::baseline;
#endif
}

Simd allowed() {
  const char* name = secure_getenv("GPUMR_SIMD");
  for (const Simd level : {Simd::baseline, Simd::avx2}) {
    if (name != nullptr && std::string_view(name) == simd_name(level)) return level;
  }
  return Simd::avx512;
}

}  // namespace

Simd simd_level() {
  static const Simd level = std::min(supported(), allowed());
  return level;
}

const char* simd_name(Simd level) {
  return level == Simd::avx512 ? "avx512" : level == Simd::avx2 ? "avx2" : "baseline";
}

}  // namespace gpumr
