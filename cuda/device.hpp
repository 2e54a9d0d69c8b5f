// A GPU, its pool of memory, its streams, and arrays and copies ordered by them.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "gpumr/host/base/options.hpp"
#include "gpumr/kernels/limits.hpp"
#include "gpumr/kernels/side_array.hpp"

namespace gpumr::gpu {

// "out of memory (cudaErrorMemoryAllocation)". It also clears the thread's last error.
std::string explain(cudaError_t status);
// Throws Error, naming the action, unless `status` is cudaSuccess.
void check(cudaError_t status, const char* action);
// Sets `count` and returns nothing, or returns why there is no device.
std::string count_devices(int& count);

// Names a stretch of this thread's time for Nsight Systems.
class Trace {
 public:
  explicit Trace(const char* name);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace();
};

// Safe from any thread. It must outlive its streams, and a stream the arrays made on it.
class Device {
 public:
  struct Allocation {
    void* data = nullptr;
    std::size_t bytes = 0;
  };

  // Creates the context of `options.device`, and limits the pool to `options.gpu_memory` and to
  // what is free. Throws Error.
  explicit Device(const Options& options);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  // Makes this the calling thread's device.
  void bind() const;
  // The same for destructors. Any call on a thread with no device may make a context on GPU 0.
  cudaError_t try_bind() const noexcept { return cudaSetDevice(index_); }
  unsigned multiprocessors() const { return multiprocessors_; }
  // Whether to leave freeing to the end of the process.
  bool exiting() const { return exiting_; }
  std::size_t limit_bytes() const { return limit_bytes_; }
  std::size_t live_bytes() const;
  std::size_t peak_bytes() const;

  // Memory is released while work on `stream` may still use it, so only that stream gets it again.
  // It may be a quarter more than was asked for.
  Allocation allocate(std::size_t bytes, cudaStream_t stream);
  void release(Allocation allocation, cudaStream_t stream) noexcept;
  // Lets every stream have what was released on one that has ended.
  void inherit(cudaStream_t stream) noexcept;

 private:
  struct Cached {
    void* data;
    cudaStream_t stream;  // null for any
  };

  Allocation reuse(std::size_t bytes, cudaStream_t stream);
  Allocation grow(std::size_t bytes);
  cudaError_t trim() noexcept;

  int index_;
  bool exiting_;
  unsigned multiprocessors_ = 0;
  std::size_t limit_bytes_ = 0;
  mutable std::mutex mutex_;
  std::multimap<std::size_t, Cached> cache_;
  std::size_t live_bytes_ = 0;
  std::size_t held_bytes_ = 0;  // live or cached
  std::size_t peak_bytes_ = 0;
};

class Stream {
 public:
  explicit Stream(Device& device);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  Device& device() const { return device_; }
  // Binds the device too, so that no thread can forget to.
  cudaStream_t get() const {
    device_.bind();
    return stream_;
  }
  void wait() const;

  Device::Allocation allocate(std::size_t bytes) { return device_.allocate(bytes, get()); }
  void release(Device::Allocation allocation) noexcept { device_.release(allocation, stream_); }

  // These only enqueue.
  void fill(void* to, int byte, std::size_t bytes) const;
  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) const;
  // These take any host memory, and wait for the stream.
  void upload(void* to, const void* from, std::size_t bytes) const;
  void download(void* to, const void* from, std::size_t bytes) const;
  template <class T>
  T read(const T* from) const {
    T value;
    download(&value, from, sizeof(T));
    return value;
  }

 private:
  Device& device_;
  cudaStream_t stream_ = nullptr;
};

// A point in a stream. One that was never recorded has passed.
class Event {
 public:
  explicit Event(const Device& device);
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event();

  void record(const Stream& stream);
  void wait() const;

 private:
  const Device& device_;
  cudaEvent_t event_ = nullptr;
};

// Uninitialised, aligned to 256 and followed by kPaddingBytes. It may be destroyed while work on
// its own stream still uses it; work on any other stream must have ended.
template <class T>
class DeviceArray {
 public:
  DeviceArray() = default;
  DeviceArray(Stream& stream, std::size_t size)
      : stream_(&stream),
        allocation_(stream.allocate(size * sizeof(T) + kPaddingBytes)),
        size_(size) {}
  // A copy of host memory.
  DeviceArray(Stream& stream, std::span<const T> elements) : DeviceArray(stream, elements.size()) {
    stream.upload(data(), elements.data(), elements.size_bytes());
  }
  DeviceArray(DeviceArray&& other) noexcept { swap(other); }
  DeviceArray& operator=(DeviceArray other) noexcept {
    swap(other);
    return *this;
  }
  ~DeviceArray() {
    if (stream_ != nullptr) stream_->release(allocation_);
  }

  T* data() const { return static_cast<T*>(allocation_.data); }
  std::size_t size() const { return size_; }
  std::size_t bytes() const { return size_ * sizeof(T); }
  void zero() { stream_->fill(data(), 0, bytes()); }
  // Waits for the stream.
  std::vector<T> to_host() const {
    std::vector<T> elements(size_);
    stream_->download(elements.data(), data(), bytes());
    return elements;
  }

 private:
  void swap(DeviceArray& other) noexcept {
    std::swap(stream_, other.stream_);
    std::swap(allocation_, other.allocation_);
    std::swap(size_, other.size_);
  }

  Stream* stream_ = nullptr;
  Device::Allocation allocation_;
  std::size_t size_ = 0;
};

// An object on the device, with every SideArray in it. Once made, any stream may read it.
template <class T>
class DeviceCopy final : Relocator {
 public:
  DeviceCopy(Stream& stream, const T& object) : stream_(stream) {
    const T moved = relocated(object);
    object_ = static_cast<const T*>(place(&moved, sizeof(T)));
  }

  const T* get() const { return object_; }

 private:
  const void* place(const void* data, std::size_t bytes) override {
    return parts_.emplace_back(stream_, std::span(static_cast<const char*>(data), bytes)).data();
  }

  Stream& stream_;
  std::vector<DeviceArray<char>> parts_;
  const T* object_ = nullptr;
};

}  // namespace gpumr::gpu
