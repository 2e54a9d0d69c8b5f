#include "gpumr/cuda/device.hpp"

#include <fmt/core.h>
// Some distributions of the toolkit package it apart.
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) static_cast<void>(name)  // NOLINT(readability-identifier-naming)
#define nvtxRangePop()                                // NOLINT(readability-identifier-naming)
#endif

#include <algorithm>
#include <bit>
#include <csignal>
#include <cstdlib>

#include "gpumr/host/base/error.hpp"
#include "gpumr/kernels/rounding.hpp"

namespace gpumr::gpu {
namespace {

// Sixteen sizes for each power of two, so that arrays of about one size take each other's memory.
std::size_t size_class(std::size_t bytes) {
  const std::size_t step = std::max<std::size_t>(std::bit_floor(bytes) / 16, 256);
  return round_up(bytes, step);
}

// The driver's threads inherit this mask, and so leave signals to the program's own.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t blocked;
    sigemptyset(&blocked);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGCHLD}) sigaddset(&blocked, signal);
    pthread_sigmask(SIG_BLOCK, &blocked, &before_);
  }
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

Trace::Trace(const char* name) { nvtxRangePushA(name); }
Trace::~Trace() { nvtxRangePop(); }

std::string explain(cudaError_t status) {
  cudaGetLastError();
  return fmt::format("{} ({})", cudaGetErrorString(status), cudaGetErrorName(status));
}

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  throw Error(fmt::format("GPU: cannot {}: {}; try --backend cpu", action, explain(status)));
}

std::string count_devices(int& count) {
  const BlockedSignals blocked;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) return count > 0 ? "" : "no GPU is visible";
  count = 0;
  std::string cause = explain(status);
  if (status != cudaErrorInsufficientDriver) return cause;
  return fmt::format("no NVIDIA driver for CUDA {} or newer is installed", CUDART_VERSION / 1000);
}

Device::Device(const Options& options) : index_(options.device), exiting_(options.exiting) {
  const Trace trace("create context");
  const BlockedSignals blocked;
  // One queue to the card in place of eight makes the context a third quicker to create.
  if (exiting_) setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
  int count = 0;
  if (const std::string problem = count_devices(count); !problem.empty()) throw Error(problem);
  if (index_ < 0 || index_ >= count) {
    throw Error(fmt::format("--device: there is no GPU {}; `gpumr info` lists them", index_));
  }
  bind();
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &total_bytes), "create a context");
  int multiprocessors = 0;
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, index_),
        "query the device");
  multiprocessors_ = static_cast<unsigned>(multiprocessors);
  // The rest is for the driver, which loads code, keeps stacks and rounds allocations up.
  limit_bytes_ = free_bytes - std::min(free_bytes / 2, free_bytes / 16 + 256 * kMiB);
  if (options.gpu_memory != 0) limit_bytes_ = std::min(limit_bytes_, options.gpu_memory);
}

Device::~Device() {
  if (!exiting_) trim();
}

void Device::bind() const {
  check(try_bind(), "select the device");
  cudaGetLastError();  // one that a destructor ignored would be taken for the next launch's
}

std::size_t Device::live_bytes() const {
  const std::scoped_lock lock(mutex_);
  return live_bytes_;
}

std::size_t Device::peak_bytes() const {
  const std::scoped_lock lock(mutex_);
  return peak_bytes_;
}

Device::Allocation Device::allocate(std::size_t bytes, cudaStream_t stream) {
  const std::scoped_lock lock(mutex_);
  Allocation allocation = reuse(bytes, stream);
  if (allocation.data == nullptr) allocation = grow(size_class(bytes));
  live_bytes_ += allocation.bytes;
#ifdef GPUMR_EMULATED_GPU
  emulator::recycle(stream, allocation.data, bytes);
#endif
  return allocation;
}

Device::Allocation Device::reuse(std::size_t bytes, cudaStream_t stream) {
  const auto end = cache_.upper_bound(std::max(size_class(bytes), bytes + bytes / 4));
  for (auto at = cache_.lower_bound(bytes); at != end; ++at) {
    if (at->second.stream != stream && at->second.stream != nullptr) continue;
    const Allocation allocation{at->second.data, at->first};
    cache_.erase(at);
    return allocation;
  }
  return {};
}

Device::Allocation Device::grow(std::size_t bytes) {
  // What the cache holds beyond this is unlikely to be asked for again.
  const std::size_t most_cached_bytes = std::max(2 * live_bytes_, kGiB);
  if (held_bytes_ + bytes > limit_bytes_ || held_bytes_ - live_bytes_ > most_cached_bytes) {
    check(trim(), "finish its work");
  }
  if (held_bytes_ + bytes > limit_bytes_) {
    throw Error(fmt::format(
        "GPU {}: cannot allocate {}, with {} of {} in use; raise --gpu-memory, or use --backend "
        "cpu",
        index_, readable_size(bytes), readable_size(held_bytes_), readable_size(limit_bytes_)));
  }
  void* data = nullptr;
  if (const cudaError_t status = cudaMalloc(&data, bytes); status != cudaSuccess) {
    throw Error(fmt::format(
        "GPU {}: cannot allocate {}, with {} in use: {}; lower --gpu-memory, or use --backend cpu",
        index_, readable_size(bytes), readable_size(held_bytes_), explain(status)));
  }
  held_bytes_ += bytes;
  peak_bytes_ = std::max(peak_bytes_, held_bytes_);
  return {data, bytes};
}

void Device::release(Allocation allocation, cudaStream_t stream) noexcept {
  const std::scoped_lock lock(mutex_);
  live_bytes_ -= allocation.bytes;
  cache_.emplace(allocation.bytes, Cached{allocation.data, stream});
}

void Device::inherit(cudaStream_t stream) noexcept {
  const std::scoped_lock lock(mutex_);
  for (auto& [bytes, cached] : cache_) {
    if (cached.stream == stream) cached.stream = nullptr;
  }
}

cudaError_t Device::trim() noexcept {
  if (cache_.empty()) return cudaSuccess;
  try_bind();
  const cudaError_t status = cudaDeviceSynchronize();
  for (const auto& [bytes, cached] : cache_) {
    cudaFree(cached.data);
    held_bytes_ -= bytes;
  }
  cache_.clear();
  return status;
}

Stream::Stream(Device& device) : device_(device) {
  device.bind();
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "create a stream");
}

Stream::~Stream() {
  device_.try_bind();
  cudaStreamSynchronize(stream_);
  device_.inherit(stream_);
  if (!device_.exiting()) cudaStreamDestroy(stream_);
}

void Stream::wait() const { check(cudaStreamSynchronize(get()), "finish its work"); }

void Stream::fill(void* to, int byte, std::size_t bytes) const {
  if (bytes > 0) check(cudaMemsetAsync(to, byte, bytes, get()), "fill memory");
}

void Stream::copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) const {
  if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, kind, get()), "copy memory");
}

void Stream::upload(void* to, const void* from, std::size_t bytes) const {
  copy(to, from, bytes, cudaMemcpyHostToDevice);
  wait();
}

void Stream::download(void* to, const void* from, std::size_t bytes) const {
  wait();  // a copy to pageable memory would wait inside the driver, in the way of other threads
  copy(to, from, bytes, cudaMemcpyDeviceToHost);
  wait();
}

Event::Event(const Device& device) : device_(device) {
  device.bind();
  check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming), "create an event");
}

Event::~Event() {
  device_.try_bind();
  cudaEventDestroy(event_);
}

void Event::record(const Stream& stream) {
  check(cudaEventRecord(event_, stream.get()), "record an event");
}

void Event::wait() const {
  device_.bind();
  check(cudaEventSynchronize(event_), "finish its work");
}

}  // namespace gpumr::gpu
