// The one place where kernels are launched.
#pragma once

#include <algorithm>
#include <cstddef>

#include "gpumr/cuda/device.hpp"
#include "gpumr/kernels/intrinsics.cuh"
#include "gpumr/kernels/rounding.hpp"

namespace gpumr::gpu {

struct Grid {
  unsigned blocks = 0;  // with none, nothing is launched
  unsigned threads = 0;
};

template <class... Parameters, class... Arguments>
void launch(const Stream& stream, Grid grid, void (*kernel)(Parameters...),
            const Arguments&... arguments) {
  if (grid.blocks == 0) return;
  cudaStream_t handle = stream.get();
#ifdef GPUMR_EMULATED_GPU
  emulator::launch(handle, grid.blocks, grid.threads, (sizeof(Parameters) + ... + 0),
                   [=] { kernel(arguments...); });
#else
  kernel<<<grid.blocks, grid.threads, 0, handle>>>(arguments...);
#endif
  check(cudaGetLastError(), "launch a kernel");
}

// Enough blocks to fill the device, for a kernel that strides over `items`.
inline Grid grid_for(const Stream& stream, std::size_t items, unsigned threads = 256) {
  const std::size_t most_blocks = stream.device().multiprocessors() * (4096 / threads);
  return {static_cast<unsigned>(std::min(divide_up(items, threads), most_blocks)), threads};
}

template <class Work>
__global__ void for_each_kernel(std::size_t count, Work work) {
  for (std::size_t at = grid_thread(); at < count; at += grid_threads()) work(at);
}

// Calls `work(index)` on the device for each index below `count`. `work` is a functor or a
// `[=] __device__` lambda.
template <class Work>
void for_each_index(const Stream& stream, std::size_t count, const Work& work) {
  launch(stream, grid_for(stream, count), for_each_kernel<Work>, count, work);
}

}  // namespace gpumr::gpu
