// The runtime's calls. A stream's work waits until someone waits for it, and then only that stream
// runs, only that far, so that a missing dependency gives a wrong result.
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "gpumr/tests/emulator/grid.hpp"
#include "gpumr/tests/emulator/memory.hpp"

// NOLINTBEGIN(readability-identifier-naming)
struct CUstream_st {
  std::deque<std::function<void()>> pending;
};

struct CUevent_st {
  struct Mark {
    CUstream_st* stream = nullptr;  // null once it has passed
  };
  std::shared_ptr<Mark> mark;
};

namespace gpumr::emulator {

using Event = CUevent_st;

namespace {

struct Runtime {
  std::mutex mutex;
  Settings settings;
  std::uint64_t calls = 0;
  Memory memory;
  std::map<Stream*, std::unique_ptr<Stream>> streams;
  std::map<Event*, std::unique_ptr<Event>> events;
  std::map<void*, std::size_t> pinned;
};

Runtime& runtime() {
  static auto* const instance = new Runtime;
  return *instance;
}

thread_local cudaError_t last_error = cudaSuccess;
thread_local bool device_selected = false;

void require(bool condition, const char* otherwise) {
  if (!condition) violation(otherwise);
}

void require_device() { require(device_selected, "a thread has not called cudaSetDevice"); }

Stream& checked(Stream* stream) {
  require(runtime().streams.contains(stream), "the default stream, or one that was destroyed");
  return *stream;
}

// A call that may fail. `body` runs under the runtime's lock.
template <class Body>
cudaError_t fallible(const Body& body, cudaError_t failure = cudaErrorUnknown) {
  const std::scoped_lock lock(runtime().mutex);
  if (++runtime().calls == runtime().settings.failing_call) return last_error = failure;
  body();
  return cudaSuccess;
}

// A call that destructors make.
template <class Body>
cudaError_t infallible(const Body& body) {
  const std::scoped_lock lock(runtime().mutex);
  body();
  return cudaSuccess;
}

// Work has ended even where waiting for it fails, as after a fault on a card.
template <class Body>
cudaError_t waiting(const Body& body) {
  infallible(body);
  return fallible([] {});
}

void push(Stream* stream, std::function<void()> work) {
  require_device();
  checked(stream).pending.push_back(std::move(work));
}

void run(Stream& stream, const Event::Mark* until = nullptr) {
  if (stream.pending.empty()) return;
  const Memory::Open open(runtime().memory);
  while (!stream.pending.empty() && (until == nullptr || until->stream != nullptr)) {
    stream.pending.front()();
    stream.pending.pop_front();
  }
}

void require_on_device(const void* data, std::size_t bytes, bool on_device) {
  const Memory& memory = runtime().memory;
  require(on_device ? memory.holds(data, bytes) : !memory.overlaps(data),
          "a copy or fill outside its allocation, or in the wrong direction");
}

}  // namespace

void configure(const Settings& settings) {
  infallible([&] {
    runtime().settings = settings;
    runtime().calls = 0;
    seed_threads(settings.seed);
  });
}

std::uint64_t calls() {
  const std::scoped_lock lock(runtime().mutex);
  return runtime().calls;
}

std::size_t live_resources() {
  Runtime& all = runtime();
  const std::scoped_lock lock(all.mutex);
  return all.memory.allocations() + all.pinned.size() + all.streams.size() + all.events.size();
}

void violation(const char* what) {
  std::fprintf(stderr, "emulated GPU: %s\n", what);
  std::abort();
}

void enqueue(Stream* stream, std::function<void()> work) {
  fallible([&] { push(stream, std::move(work)); });
}

void launch(Stream* stream, unsigned blocks, unsigned threads, std::size_t parameter_bytes,
            std::function<void()> thread) {
  require(blocks >= 1 && blocks < 1U << 31 && threads >= 1 && threads <= 1024,
          "an illegal launch configuration");
  require(parameter_bytes <= 4096, "over 4 KiB of kernel parameters");
  enqueue(stream, [=, thread = std::move(thread)] { run_grid(blocks, threads, thread); });
}

void recycle(Stream* stream, void* data, std::size_t bytes) {
  infallible([&] { push(stream, [=] { runtime().memory.recycle(data, bytes); }); });
}

}  // namespace gpumr::emulator

using namespace gpumr::emulator;

const char* cudaGetErrorName(cudaError_t status) {
  return status == cudaErrorMemoryAllocation ? "cudaErrorMemoryAllocation" : "cudaErrorUnknown";
}

const char* cudaGetErrorString(cudaError_t status) {
  return status == cudaErrorMemoryAllocation ? "out of memory" : "unknown error";
}

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

cudaError_t cudaDriverGetVersion(int* version) {
  return infallible([&] { *version = runtime().settings.devices == 0 ? 0 : CUDART_VERSION; });
}

cudaError_t cudaGetDeviceCount(int* count) {
  const cudaError_t status = fallible([&] { *count = runtime().settings.devices; });
  return status == cudaSuccess && *count == 0 ? last_error = cudaErrorInsufficientDriver : status;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  return fallible([&] {
    *properties = {};
    std::strcpy(properties->name, "Emulated GPU");
    properties->totalGlobalMem = runtime().settings.memory_bytes;
    properties->major = 9;
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr /*attribute*/, int /*device*/) {
  return fallible([&] { *value = runtime().settings.multiprocessors; });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* /*kernel*/,
                                                          int /*threads*/,
                                                          std::size_t /*shared_bytes*/) {
  require_device();
  return fallible([&] { *blocks = 2; });
}

cudaError_t cudaSetDevice(int /*device*/) {
  device_selected = true;
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  require_device();
  return waiting([] {
    for (const auto& [handle, stream] : runtime().streams) run(*stream);
  });
}

cudaError_t cudaMemGetInfo(std::size_t* free_bytes, std::size_t* total_bytes) {
  require_device();
  return fallible([&] {
    *total_bytes = runtime().settings.memory_bytes;
    *free_bytes = *total_bytes - std::min(*total_bytes, runtime().memory.used_bytes());
  });
}

cudaError_t cudaMalloc(void** data, std::size_t bytes) {
  require_device();
  *data = nullptr;
  fallible([&] {
    Runtime& all = runtime();
    if (all.memory.used_bytes() + bytes <= all.settings.memory_bytes) {
      *data = all.memory.allocate(bytes);
    }
  });
  return *data != nullptr ? cudaSuccess : last_error = cudaErrorMemoryAllocation;
}

cudaError_t cudaFree(void* data) {
  require_device();
  return infallible([&] { runtime().memory.free(data); });
}

cudaError_t cudaHostRegister(void* data, std::size_t bytes, unsigned /*flags*/) {
  require_device();
  return fallible([&] { require(runtime().pinned.emplace(data, bytes).second, "pinned twice"); },
                  cudaErrorMemoryAllocation);
}

cudaError_t cudaHostUnregister(void* data) {
  require_device();
  return infallible([&] { require(runtime().pinned.erase(data) == 1, "not pinned"); });
}

cudaError_t cudaMemsetAsync(void* to, int byte, std::size_t bytes, cudaStream_t stream) {
  return fallible([&] {
    require_on_device(to, bytes, true);
    push(stream, [=] { std::memset(to, byte, bytes); });
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return fallible([&] {
    require_on_device(to, bytes, kind != cudaMemcpyDeviceToHost);
    require_on_device(from, bytes, kind != cudaMemcpyHostToDevice);
    push(stream, [=] { std::memcpy(to, from, bytes); });
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  require_device();
  return fallible([&] {
    auto made = std::make_unique<Stream>();
    *stream = made.get();
    runtime().streams.emplace(*stream, std::move(made));
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  require_device();
  return waiting([&] { run(checked(stream)); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  require_device();
  return infallible([&] {
    require(checked(stream).pending.empty(), "a stream is destroyed with work that nobody awaits");
    runtime().streams.erase(stream);
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  require_device();
  return fallible([&] {
    auto made = std::make_unique<Event>();
    *event = made.get();
    runtime().events.emplace(*event, std::move(made));
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return fallible([&] {
    event->mark = std::make_shared<Event::Mark>(Event::Mark{.stream = stream});
    push(stream, [mark = event->mark] { mark->stream = nullptr; });
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  require_device();
  return waiting([&] {
    if (event->mark && event->mark->stream != nullptr) run(*event->mark->stream, event->mark.get());
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  require_device();
  return infallible([&] { require(runtime().events.erase(event) == 1, "not an event"); });
}
// NOLINTEND(readability-identifier-naming)
