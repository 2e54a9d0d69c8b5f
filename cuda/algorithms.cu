#include "gpumr/cuda/algorithms.hpp"

#include <thrust/version.h>
// The merge sort of CUDA 13.0 lets each kernel start before the previous one has ended, and reads
// its partitions too early. On Hopper that races (github.com/NVIDIA/cccl/pull/5456). These versions
// have no public switch for such launches, and this one must come before the headers that read it.
#if !defined(GPUMR_EMULATED_GPU) && THRUST_VERSION >= 300000 && THRUST_VERSION < 300003
#include <cuda/std/__cccl/cuda_capabilities.h>
#undef _CCCL_HAS_PDL
#define _CCCL_HAS_PDL 0  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
#endif

#include <thrust/execution_policy.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#ifndef GPUMR_EMULATED_GPU
#include <thrust/system/cuda/error.h>
#include <thrust/system_error.h>
#endif

#include <vector>

namespace gpumr::gpu {
namespace {

// Calls `algorithm` with a policy for the stream.
#ifdef GPUMR_EMULATED_GPU
template <class Algorithm>
void on_stream(Stream& stream, std::size_t scratch_bytes, const char* action,
               const Algorithm& algorithm) {
  const DeviceArray<char> as_on_a_card(stream, scratch_bytes);
  emulator::enqueue(stream.get(), [=] { algorithm(thrust::device); });
  check(cudaGetLastError(), action);
}
#else
// Frees all when the algorithm returns, which the stream's order makes safe.
struct ScratchAllocator {
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) {
    return arrays.emplace_back(stream, static_cast<std::size_t>(bytes)).data();
  }
  void deallocate(char* /*data*/, std::size_t /*bytes*/) {}

  Stream& stream;
  std::vector<DeviceArray<char>> arrays;
};

template <class Algorithm>
void on_stream(Stream& stream, std::size_t /*scratch_bytes*/, const char* action,
               const Algorithm& algorithm) {
  ScratchAllocator scratch{stream, {}};
  try {
    algorithm(thrust::cuda::par_nosync(scratch).on(stream.get()));
  } catch (const thrust::system_error& error) {
    check(static_cast<cudaError_t>(error.code().value()), action);
    throw;
  }
}
#endif

struct KeyBelow {
  const Word* arena;
  GPUMR_HD bool operator()(const SortKey& a, const SortKey& b) const {
    return compare(a, b, arena) < 0;
  }
};

// CUB also calls this on the garbage that fills its last tile, so it must not follow a tail
// blindly.
struct SameKeyAt {
  const SortKey* keys;
  std::uint32_t count;
  const Word* arena;
  GPUMR_HD bool operator()(std::uint32_t a, std::uint32_t b) const {
    return a < count && b < count && compare(keys[a], keys[b], arena) == 0;
  }
};

template <class Number>
void scan(Stream& stream, Number* numbers, std::size_t count) {
  if (count == 0) return;
  on_stream(stream, count / 64, "scan", [=](const auto& policy) {
    thrust::exclusive_scan(policy, numbers, numbers + count, numbers);
  });
}

}  // namespace

void exclusive_sum(Stream& stream, std::uint32_t* numbers, std::size_t count) {
  scan(stream, numbers, count);
}

void exclusive_sum(Stream& stream, std::uint64_t* numbers, std::size_t count) {
  scan(stream, numbers, count);
}

void sort_by_key(Stream& stream, SortKey* keys, std::uint32_t* slots, std::size_t count,
                 const Word* arena) {
  on_stream(stream, count * (sizeof(*keys) + sizeof(*slots)), "sort", [=](const auto& policy) {
    thrust::sort_by_key(policy, keys, keys + count, slots, KeyBelow{arena});
  });
}

std::size_t count_by_key(Stream& stream, const SortKey* keys, std::uint32_t* sizes,
                         std::size_t count, const Word* arena) {
  std::size_t groups = 0;
  on_stream(stream, count / 16, "combine", [=, &groups](const auto& policy) {
    const thrust::counting_iterator<std::uint32_t> first(0);
    const auto items = static_cast<std::uint32_t>(count);
    const auto ends = thrust::reduce_by_key(
        policy, first, first + items, thrust::constant_iterator<std::uint32_t>(1),
        thrust::make_discard_iterator(), sizes, SameKeyAt{keys, items, arena});
    groups = ends.second - sizes;
  });
  stream.wait();
  return groups;
}

}  // namespace gpumr::gpu
