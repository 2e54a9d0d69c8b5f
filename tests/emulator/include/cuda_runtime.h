// Stands in for the toolkit's header: the real declarations of the runtime's calls, of which
// runtime.cpp defines those that gpumr makes, and the intrinsics that its kernels use.
// NOLINTBEGIN(readability-identifier-naming)
#pragma once

#include <cuda_runtime_api.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "gpumr/tests/emulator/emulator.hpp"

// Kernels use block_shared() in place of `__shared__`, which would be one variable for all blocks.
#undef __shared__
#undef __launch_bounds__
#define __launch_bounds__(...)
#define threadIdx (gpumr::emulator::place().thread)
#define blockIdx (gpumr::emulator::place().block)
#define blockDim (gpumr::emulator::place().threads)
#define gridDim (gpumr::emulator::place().blocks)

inline int __popc(unsigned bits) { return std::popcount(bits); }
inline int __popcll(unsigned long long bits) { return std::popcount(bits); }
inline int __ffs(unsigned bits) { return bits == 0 ? 0 : std::countr_zero(bits) + 1; }
inline int __ffsll(unsigned long long bits) { return bits == 0 ? 0 : std::countr_zero(bits) + 1; }
inline int __clz(unsigned bits) { return std::countl_zero(bits); }
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>((std::uint64_t{high} << 32 | low) >> shift % 32);
}

inline void __threadfence() { gpumr::emulator::yield(); }
inline void __threadfence_block() { gpumr::emulator::yield(); }
inline void __syncthreads() { gpumr::emulator::block_barrier(); }
inline void __syncwarp(unsigned mask = ~0U) { gpumr::emulator::warp_exchange(mask, 0); }
inline unsigned __activemask(int line = __builtin_LINE()) {
  return gpumr::emulator::converged_lanes(line);
}

template <class T>
T __shfl_sync(unsigned mask, T value, unsigned lane) {
  static_assert(std::is_arithmetic_v<T>);
  if ((mask >> lane % 32 & 1) == 0)
    gpumr::emulator::violation("shuffle from a lane not in the mask");
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(T));
  std::memcpy(&value, gpumr::emulator::warp_exchange(mask, bits) + lane % 32, sizeof(T));
  return value;
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned distance) {
  const unsigned lane = threadIdx.x % 32;
  return __shfl_sync(mask, value, lane >= distance ? lane - distance : lane);
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned distance) {
  const unsigned lane = threadIdx.x % 32;
  return __shfl_sync(mask, value, lane + distance < 32 ? lane + distance : lane);
}

namespace gpumr::emulator {

inline unsigned lanes_that_bring(unsigned mask, std::uint64_t mine, std::uint64_t wanted) {
  const std::uint64_t* values = warp_exchange(mask, mine);
  unsigned lanes = 0;
  for (unsigned lane = 0; lane < 32; ++lane) lanes |= unsigned{values[lane] == wanted} << lane;
  return lanes & mask;
}

template <class T, class Change>
T atomic_change(T* at, const Change& change) {
  static_assert(sizeof(T) >= 4 && !std::is_same_v<T, long> && !std::is_same_v<T, unsigned long>,
                "CUDA has no atomics of this type");
  if (reinterpret_cast<std::uintptr_t>(at) % sizeof(T) != 0) violation("misaligned atomic");
  yield();
  const T old = *at;
  *at = change(old);
  return old;
}

}  // namespace gpumr::emulator

inline unsigned __match_any_sync(unsigned mask, unsigned value) {
  return gpumr::emulator::lanes_that_bring(mask, value, value);
}
inline unsigned __ballot_sync(unsigned mask, bool vote) {
  return gpumr::emulator::lanes_that_bring(mask, vote ? 1 : 0, 1);
}
inline bool __any_sync(unsigned mask, bool vote) { return __ballot_sync(mask, vote) != 0; }

template <class T>
T atomicAdd(T* at, std::type_identity_t<T> value) {
  return gpumr::emulator::atomic_change(at, [&](T old) { return old + value; });
}
template <class T>
T atomicMin(T* at, std::type_identity_t<T> value) {
  return gpumr::emulator::atomic_change(at, [&](T old) { return value < old ? value : old; });
}
template <class T>
T atomicMax(T* at, std::type_identity_t<T> value) {
  return gpumr::emulator::atomic_change(at, [&](T old) { return old < value ? value : old; });
}
template <class T>
T atomicOr(T* at, std::type_identity_t<T> value) {
  return gpumr::emulator::atomic_change(at, [&](T old) { return old | value; });
}
template <class T>
T atomicCAS(T* at, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  return gpumr::emulator::atomic_change(at, [&](T old) { return old == expected ? value : old; });
}
// NOLINTEND(readability-identifier-naming)
