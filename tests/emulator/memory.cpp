#include "gpumr/tests/emulator/memory.hpp"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "gpumr/kernels/rounding.hpp"
#include "gpumr/tests/emulator/emulator.hpp"

namespace gpumr::emulator {
namespace {

constexpr std::size_t kAddressBytes = std::size_t{1} << 36;
constexpr std::size_t kGuardBytes = 256;  // also the alignment
// Whole huge pages are the quickest to open and close.
constexpr std::size_t kPageBytes = std::size_t{2} << 20;

std::size_t footprint(std::size_t bytes) { return round_up(bytes, kGuardBytes) + kGuardBytes; }

}  // namespace

Memory::Open::Open(Memory& memory) : memory_(memory) {
  if (memory.openers_++ > 0 || memory.allocations_.empty()) return;
  const auto& [data, last] = *memory.allocations_.rbegin();
  memory.open_bytes_ = round_up(data + footprint(last.bytes) - memory.base_, kPageBytes);
  mprotect(memory.base_, memory.open_bytes_, PROT_READ | PROT_WRITE);
}

Memory::Open::~Open() {
  if (--memory_.openers_ == 0) mprotect(memory_.base_, memory_.open_bytes_, PROT_NONE);
}

Memory::Memory() {
  void* pages = mmap(nullptr, kAddressBytes + kPageBytes, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) violation("no addresses for the device's memory");
  const auto address = reinterpret_cast<std::size_t>(pages);
  base_ = static_cast<char*>(pages) + (round_up(address, kPageBytes) - address);
  madvise(base_, kAddressBytes, MADV_HUGEPAGE);
}

void* Memory::allocate(std::size_t bytes) {
  char* place = base_;
  for (const auto& [data, allocation] : allocations_) {
    if (place + footprint(bytes) <= data) break;
    place = data + footprint(allocation.bytes);
  }
  used_bytes_ += bytes;
  poison(allocations_.emplace(place, Allocation{bytes, bytes}).first, bytes);
  return place;
}

void Memory::free(void* data) {
  const auto allocation = checked(data);
  poison(allocation, 0);
  used_bytes_ -= allocation->second.bytes;
  allocations_.erase(allocation);
}

void Memory::recycle(void* data, std::size_t bytes) { poison(checked(data), bytes); }

bool Memory::overlaps(const void* data) const {
  return data >= base_ && data < base_ + kAddressBytes;
}

bool Memory::holds(const void* data, std::size_t bytes) const {
  char* begin = const_cast<char*>(static_cast<const char*>(data));
  auto after = allocations_.upper_bound(begin);
  if (after == allocations_.begin()) return false;
  const auto& [start, allocation] = *--after;
  return begin + bytes <= start + allocation.bytes;
}

Memory::Allocations::iterator Memory::checked(void* data) {
  const auto allocation = allocations_.find(static_cast<char*>(data));
  if (allocation == allocations_.end()) violation("not a device allocation");
  const Open open(*this);
  const char* guard = allocation->first + allocation->second.usable_bytes;
  ASAN_UNPOISON_MEMORY_REGION(guard, kGuardBytes);
  if (std::count(guard, guard + kGuardBytes, static_cast<char>(kPoison)) != kGuardBytes) {
    violation("a write past the end of a device allocation");
  }
  return allocation;
}

void Memory::poison(Allocations::iterator allocation, std::size_t usable_bytes) {
  const Open open(*this);
  char* data = allocation->first;
  const std::size_t bytes = footprint(allocation->second.bytes);
  ASAN_UNPOISON_MEMORY_REGION(data, bytes);
  std::memset(data, kPoison, usable_bytes + kGuardBytes);
  ASAN_POISON_MEMORY_REGION(data + usable_bytes, bytes - usable_bytes);
  allocation->second.usable_bytes = usable_bytes;
}

}  // namespace gpumr::emulator
