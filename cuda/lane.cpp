#include "gpumr/cuda/lane.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <new>

#include "gpumr/kernels/rounding.hpp"

namespace gpumr::gpu {
namespace {

std::size_t padded_value_bytes(RunView records) {
  return round_up(records.size * records.value_bytes, sizeof(std::uint32_t));
}

}  // namespace

// On an H100's host, touching huge pages and registering them took a sixth of cudaHostAlloc's time.
PinnedMemory::PinnedMemory(const Device& device, std::size_t bytes, MemoryBudget& budget) {
  const Trace trace("pin memory");
  const std::size_t page_bytes = bytes >= 2 * kMiB ? 2 * kMiB : 4 * kKiB;
  bytes = round_up(bytes, 4 * kKiB);
  lease_ = Lease(budget, round_up(bytes, page_bytes));
  pages_.resize(bytes + page_bytes);
  const auto address = reinterpret_cast<std::uintptr_t>(pages_.data());
  data_ = pages_.data() + (round_up(address, page_bytes) - address);
  for (std::size_t at = 0; at < bytes; at += 4 * kKiB) data_[at] = 0;
  device.bind();
  check(cudaHostRegister(data_, bytes, cudaHostRegisterDefault), "pin host memory");
  // The job may go on without its backend, and then a tight budget needs the memory back.
  left_to_exit_ = device.exiting() && page_bytes > 4 * kKiB && bytes < budget.limit() / 1024;
}

PinnedMemory::~PinnedMemory() {
  if (left_to_exit_) {
    new (&pages_) Buffer<char>();
  } else {
    cudaHostUnregister(data_);
  }
}

Lane::Lane(Device& device, std::size_t buffer_bytes, MemoryBudget& budget)
    : buffer_bytes_(buffer_bytes),
      memory_(device, 2 * (buffer_bytes + kPaddingBytes), budget),
      copied_{Event(device), Event(device)},
      stream_(device) {}

std::span<char> Lane::space() {
  copied_[front_].wait();
  return {buffer(front_), buffer_bytes_};
}

void Lane::dispatch(char* to, std::string_view pinned, unsigned index) {
  stream_.copy(to, pinned.data(), pinned.size(), cudaMemcpyHostToDevice);
  copied_[index].record(stream_);
}

void Lane::send(char* to, std::string_view text) {
  const std::less<> below;
  if (below(text.data(), buffer(0)) || !below(text.data(), buffer(2))) {
    return send_joined(to, {text});
  }
  const unsigned index = below(text.data(), buffer(1)) ? 0 : 1;
  dispatch(to, text, index);
  front_ = 1 - index;
}

void Lane::send_joined(char* to, std::initializer_list<std::string_view> pieces) {
  const unsigned back = 1 - front_;
  std::size_t used = 0;
  for (std::string_view piece : pieces) {
    while (!piece.empty()) {
      if (used == buffer_bytes_) {
        dispatch(to, {buffer(back), used}, back);
        to += std::exchange(used, 0);
      }
      if (used == 0) copied_[back].wait();
      const std::size_t bytes = piece.copy(buffer(back) + used, buffer_bytes_ - used);
      piece.remove_prefix(bytes);
      used += bytes;
    }
  }
  dispatch(to, {buffer(back), used}, back);
}

std::size_t Lane::batch_bytes(RunView records) {
  return padded_value_bytes(records) + (records.size + 1) * sizeof(std::uint32_t) +
         records.key_bytes();
}

RecordBatch Lane::batch_at(const char* to, RunView records) {
  const auto* offsets = reinterpret_cast<const std::uint32_t*>(to + padded_value_bytes(records));
  return {to, offsets, reinterpret_cast<const char*>(offsets + records.size + 1),
          static_cast<std::uint32_t>(records.size)};
}

RecordBatch Lane::send(char* to, RunView records) {
  const std::size_t value_bytes = records.size * records.value_bytes;
  send_joined(to, {{records.values, value_bytes},
                   {"\0\0\0", padded_value_bytes(records) - value_bytes},
                   {reinterpret_cast<const char*>(records.offsets),
                    (records.size + 1) * sizeof(std::uint32_t)},
                   {records.keys + records.offsets[0], records.key_bytes()}});
  return batch_at(to, records);
}

void Lane::receive(void* to, const void* from, std::size_t bytes) {
  char* back = buffer(1 - front_);
  for (std::size_t at = 0; at < bytes; at += buffer_bytes_) {
    const std::size_t piece = std::min(buffer_bytes_, bytes - at);
    stream_.copy(back, static_cast<const char*>(from) + at, piece, cudaMemcpyDeviceToHost);
    stream_.wait();
    std::memcpy(static_cast<char*>(to) + at, back, piece);
  }
}

Lanes::Loan Lanes::borrow() {
  std::unique_lock lock(mutex_);
  if (idle_.empty()) {
    lock.unlock();  // threads touch their pages side by side
    auto made = std::make_unique<Lane>(device_, buffer_bytes_, budget_);
    lock.lock();
    idle_.reserve(all_.size() + 1);  // so that giving back cannot throw
    idle_.push_back(all_.emplace_back(std::move(made)).get());
  }
  Loan loan(idle_.back(), [this](Lane* lane) {
    const std::scoped_lock giving_back(mutex_);
    idle_.push_back(lane);
  });
  idle_.pop_back();
  return loan;
}

}  // namespace gpumr::gpu
