// gpu_floor [FILE]: the least that any GPU job on FILE can take on this machine. It creates a
// context, moves the file from the page cache to the device on all CPUs, and prints JSON. Time the
// process from outside to include its exit. It shares no code with the backend's pipeline.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <future>
#include <vector>

#include "gpumr/cuda/device.hpp"
#include "gpumr/host/base/error.hpp"
#include "gpumr/host/base/machine.hpp"

namespace {

using gpumr::gpu::check;
using Clock = std::chrono::steady_clock;

constexpr std::size_t kPieceBytes = 2 * gpumr::kMiB;

// Takes pieces of the file until none is left, and returns their bytes.
std::size_t copy_pieces(const char* path, std::atomic<std::size_t>& next_offset) {
  const int file = open(path, O_RDONLY);
  if (file < 0) throw gpumr::SystemError(path, "open", errno);
  auto* pinned = static_cast<char*>(std::aligned_alloc(kPieceBytes, 2 * kPieceBytes));
  madvise(pinned, 2 * kPieceBytes, MADV_HUGEPAGE);
  std::memset(pinned, 0, 2 * kPieceBytes);
  check(cudaHostRegister(pinned, 2 * kPieceBytes, cudaHostRegisterDefault), "pin host memory");
  void* on_device = nullptr;
  check(cudaMalloc(&on_device, kPieceBytes), "allocate");
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");

  std::size_t total = 0;
  for (std::size_t turn = 0;; ++turn) {
    char* buffer = pinned + turn % 2 * kPieceBytes;
    const ssize_t bytes = pread(file, buffer, kPieceBytes, next_offset.fetch_add(kPieceBytes));
    if (bytes < 0) throw gpumr::SystemError(path, "read", errno);
    check(cudaStreamSynchronize(stream), "finish a copy");
    if (bytes == 0) return total;
    check(cudaMemcpyAsync(on_device, buffer, bytes, cudaMemcpyHostToDevice, stream), "copy");
    total += bytes;
  }
}

std::size_t copy_file(const char* path) {
  std::atomic<std::size_t> next_offset = 0;
  std::vector<std::future<std::size_t>> threads(std::min(gpumr::usable_cpus(), 32U));
  for (auto& thread : threads) {
    thread = std::async(std::launch::async, copy_pieces, path, std::ref(next_offset));
  }
  std::size_t bytes = 0;
  for (auto& thread : threads) bytes += thread.get();
  return bytes;
}

}  // namespace

int main(int argc, char** argv) try {
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
  const Clock::time_point start = Clock::now();
  check(cudaFree(nullptr), "create a context");
  const std::chrono::duration<double> context = Clock::now() - start;
  const std::size_t bytes = argc > 1 ? copy_file(argv[1]) : 0;
  const std::chrono::duration<double> total = Clock::now() - start;
  std::printf(R"({"input_bytes": %zu, "seconds": {"context": %f, "copy": %f, "total": %f}})"
              "\n",
              bytes, context.count(), (total - context).count(), total.count());
  std::fflush(stdout);
  _exit(0);
} catch (const gpumr::Error& error) {
  std::fprintf(stderr, "gpu_floor: %s\n", error.what());
  return 1;
}
