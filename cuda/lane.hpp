// A thread's way across the bus: a stream, and two pinned buffers that are used in turn.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "gpumr/cuda/device.hpp"
#include "gpumr/host/backend/run.hpp"
#include "gpumr/host/base/memory_budget.hpp"
#include "gpumr/kernels/map_arguments.cuh"

namespace gpumr::gpu {

// Host memory that the device copies without the CPU's help.
class PinnedMemory {
 public:
  PinnedMemory(const Device& device, std::size_t bytes, MemoryBudget& budget);
  PinnedMemory(const PinnedMemory&) = delete;
  PinnedMemory& operator=(const PinnedMemory&) = delete;
  ~PinnedMemory();

  char* data() const { return data_; }

 private:
  Lease lease_;
  Buffer<char> pages_;
  char* data_;
  bool left_to_exit_;
};

class Lane {
 public:
  Lane(Device& device, std::size_t buffer_bytes, MemoryBudget& budget);

  Stream& stream() { return stream_; }
  // A padded buffer that no copy is reading. Sending other bytes leaves it alone.
  std::span<char> space();

  // These only enqueue, but the caller may drop what it sent. Text in space() is sent from there.
  void send(char* to, std::string_view text);
  RecordBatch send(char* to, RunView records);
  // What `records` take at `to`, which must be aligned as their values are.
  static std::size_t batch_bytes(RunView records);
  static RecordBatch batch_at(const char* to, RunView records);

  // Waits for the stream.
  void receive(void* to, const void* from, std::size_t bytes);

 private:
  char* buffer(unsigned index) const {
    return memory_.data() + index * (buffer_bytes_ + kPaddingBytes);
  }
  void send_joined(char* to, std::initializer_list<std::string_view> pieces);
  void dispatch(char* to, std::string_view pinned, unsigned index);

  std::size_t buffer_bytes_;
  PinnedMemory memory_;
  std::array<Event, 2> copied_;
  unsigned front_ = 0;
  Stream stream_;  // last, so that its copies end before the memory goes
};

// Makes lanes as they are needed, and keeps them, since pinning is slow.
class Lanes {
 public:
  using Loan = std::unique_ptr<Lane, std::function<void(Lane*)>>;

  Lanes(Device& device, std::size_t buffer_bytes, MemoryBudget& budget)
      : device_(device), buffer_bytes_(buffer_bytes), budget_(budget) {}

  Loan borrow();

 private:
  Device& device_;
  std::size_t buffer_bytes_;
  MemoryBudget& budget_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Lane>> all_;
  std::vector<Lane*> idle_;
};

}  // namespace gpumr::gpu
