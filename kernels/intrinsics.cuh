// What kernels need of the hardware beyond CUDA's own intrinsics.
#pragma once

#include <cuda_runtime.h>
#ifndef GPUMR_EMULATED_GPU
#include <cuda/atomic>
#endif

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/bytes.hpp"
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

// Which threads an atomic access is ordered with: shared memory needs only the block's.
enum class Scope : std::uint8_t { block, device };

// A number that other threads change. The two that change it return what it was.
template <Scope kScope, class T>
struct Atomic {
  T& number;

#ifdef GPUMR_EMULATED_GPU
  T load_relaxed() const {
    emulator::yield();
    return number;
  }
  T load_acquire() const { return load_relaxed(); }
  void store_release(T value) const { exchange_acquire(value); }
  T exchange_acquire(T value) const {
    return emulator::atomic_change(&number, [&](T /*old*/) { return value; });
  }
  T claim_release(T value) const { return atomicCAS(&number, 0, value); }
#else
  using Ref = cuda::atomic_ref<T, kScope == Scope::block ? cuda::thread_scope_block
                                                         : cuda::thread_scope_device>;

  GPUMR_DEVICE T load_relaxed() const { return *static_cast<volatile T*>(&number); }
  GPUMR_DEVICE T load_acquire() const { return Ref(number).load(cuda::memory_order_acquire); }
  GPUMR_DEVICE void store_release(T value) const {
    Ref(number).store(value, cuda::memory_order_release);
  }
  GPUMR_DEVICE T exchange_acquire(T value) const {
    return Ref(number).exchange(value, cuda::memory_order_acquire);
  }
  // Stores only if the number is zero.
  GPUMR_DEVICE T claim_release(T value) const {
    T old = 0;
    Ref(number).compare_exchange_strong(old, value, cuda::memory_order_release,
                                        cuda::memory_order_relaxed);
    return old;
  }
#endif
};

template <Scope kScope, class T>
GPUMR_DEVICE Atomic<kScope, T> atomically(T& number) {
  return {number};
}

// Two relaxed loads, in either order, from 16 aligned bytes of global memory, in one request.
GPUMR_DEVICE void load_pair_relaxed(unsigned long long* from, unsigned long long& first,
                                    unsigned long long& second) {
#ifdef GPUMR_EMULATED_GPU
  second = atomically<Scope::device>(from[1]).load_relaxed();
  first = atomically<Scope::device>(from[0]).load_relaxed();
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

GPUMR_DEVICE unsigned lowest_lane(unsigned lanes) { return __ffs(lanes) - 1; }

// The value that lane `from` has. All of `lanes` call it.
template <class T>
GPUMR_DEVICE T warp_shuffle(unsigned lanes, const T& value, unsigned from) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  store(words, value);
  for (unsigned& word : words) word = __shfl_sync(lanes, word, from);
  return load<T>(words);
}

// Combines `value` over this lane and those of `lanes` above it. All of `lanes` call it.
template <class T, class Combine>
GPUMR_DEVICE T warp_fold(unsigned lanes, T value, const Combine& combine) {
  const unsigned lane = lane_index();
  const unsigned above = lanes & ~1U << lane;
  unsigned next = above != 0 ? lowest_lane(above) : kWarpLanes;
  for (int reach = 1; reach < __popc(lanes); reach *= 2) {
    const unsigned from = next < kWarpLanes ? next : lane;
    const T other = warp_shuffle(lanes, value, from);
    if (next < kWarpLanes) store(&value, combine(value, other));
    next = __shfl_sync(lanes, next, from);
  }
  return value;
}

// Adds to a counter in global memory, and returns where this thread's amount starts. Lanes that
// call it together share one atomic.
GPUMR_DEVICE unsigned long long reserve(unsigned long long* counter, unsigned long long amount) {
  // The compiler may join two calls' code, and then lanes arrive here with different counters.
  const auto identity = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(counter));
  const unsigned lanes = __match_any_sync(__activemask(), identity);
  const auto from_here = warp_fold(lanes, amount, [](auto a, auto b) { return a + b; });
  unsigned long long end = from_here;
  if (lane_index() == lowest_lane(lanes)) end += atomicAdd(counter, from_here);
  return __shfl_sync(lanes, end, lowest_lane(lanes)) - from_here;
}

// The first index below `count` from which `holds` is true, or `count`.
template <class Predicate>
GPUMR_DEVICE std::size_t first_where(std::size_t count, const Predicate& holds) {
  std::size_t low = 0;
  while (count > 0) {
    const std::size_t half = count / 2;
    const bool is_below = holds(low + half);
    if (!is_below) low += half + 1;
    count = is_below ? half : count - half - 1;
  }
  return low;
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
