// What kernels need of the hardware beyond CUDA's own intrinsics.
#pragma once

#include <cuda_runtime.h>
#ifndef GPUMR_EMULATED_GPU
#include <cuda/atomic>
#endif

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/portable.hpp"

#define GPUMR_DEVICE __device__ GPUMR_INLINE

namespace gpumr::gpu {

inline constexpr unsigned kWarpLanes = 32;
inline constexpr unsigned kWholeWarp = ~0U;

GPUMR_DEVICE std::size_t grid_thread() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}
GPUMR_DEVICE std::size_t grid_threads() { return std::size_t{gridDim.x} * blockDim.x; }
GPUMR_DEVICE unsigned lane_index() { return threadIdx.x % kWarpLanes; }

// The block's one T in shared memory, uninitialised. Use it in place of `__shared__`.
template <class T>
GPUMR_DEVICE T& block_shared() {
  static_assert(sizeof(T) <= 48 * 1024, "a block has 48 KiB of static shared memory");
#ifdef GPUMR_EMULATED_GPU
  static char identity;
  void* bytes = emulator::shared_memory(&identity, sizeof(T));
#else
  __shared__ __align__(alignof(T)) char storage[sizeof(T)];
  void* bytes = storage;
#endif
  return *static_cast<T*>(bytes);
}

// Loads and stores of numbers that other threads change. Acquire and release span the device.
#ifdef GPUMR_EMULATED_GPU
template <class T>
T load_relaxed(const T& from) {
  emulator::yield();
  return from;
}
template <class T>
void store_relaxed(T& to, T value) {
  emulator::yield();
  to = value;
}
template <class T>
T load_acquire(T& from) {
  return load_relaxed(from);
}
template <class T>
void store_release(T& to, T value) {
  store_relaxed(to, value);
}
#else
template <class T>
GPUMR_DEVICE T load_relaxed(const T& from) {
  return *static_cast<const volatile T*>(&from);
}
template <class T>
GPUMR_DEVICE void store_relaxed(T& to, T value) {
  *static_cast<volatile T*>(&to) = value;
}
template <class T>
GPUMR_DEVICE T load_acquire(T& from) {
  return cuda::atomic_ref<T, cuda::thread_scope_device>(from).load(cuda::memory_order_acquire);
}
template <class T>
GPUMR_DEVICE void store_release(T& to, T value) {
  cuda::atomic_ref<T, cuda::thread_scope_device>(to).store(value, cuda::memory_order_release);
}
#endif

// Two relaxed loads, in either order, from 16 aligned bytes of global memory, in one request.
GPUMR_DEVICE void load_pair_relaxed(const unsigned long long* from, unsigned long long& first,
                                    unsigned long long& second) {
#ifdef GPUMR_EMULATED_GPU
  second = load_relaxed(from[1]);
  first = load_relaxed(from[0]);
#else
  asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
               : "=l"(first), "=l"(second)
               : "l"(__cvta_generic_to_global(from))
               : "memory");
#endif
}

// The sum of `value` over this lane and those below it. The whole warp calls it.
GPUMR_DEVICE unsigned warp_inclusive_sum(unsigned value) {
  for (unsigned distance = 1; distance < kWarpLanes; distance *= 2) {
    const unsigned below = __shfl_up_sync(kWholeWarp, value, distance);
    if (lane_index() >= distance) value += below;
  }
  return value;
}

// Bit `i` says whether byte `i` of the 16 is one of the ASCII characters `kWanted`.
template <char... kWanted>
GPUMR_DEVICE unsigned match_bytes(const uint4& bytes) {
  const auto match = [](unsigned word) {
    // The addition sets a byte's top bit unless its low seven bits are the wanted ones.
    const unsigned low = word & 0x7f7f7f7fU;
    const unsigned differs = (((low ^ 0x01010101U * kWanted) + 0x7f7f7f7fU) & ...) | word;
    return (~differs & 0x80808080U) * 0x00204081U >> 28;
  };
  return match(bytes.x) | match(bytes.y) << 4 | match(bytes.z) << 8 | match(bytes.w) << 12;
}

}  // namespace gpumr::gpu
