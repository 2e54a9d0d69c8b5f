// The emulated device's memory.
#pragma once

#include <cstddef>
#include <map>

namespace gpumr::emulator {

// What memory holds before it is written. As a pointer, an offset or a count it is absurd.
inline constexpr int kPoison = 0xa5;

// It can be read only while it is open. Writing past an allocation is found when that is freed or
// recycled; under AddressSanitizer, reading is too, and both at once.
class Memory {
 public:
  class Open {
   public:
    explicit Open(Memory& memory);
    Open(const Open&) = delete;
    Open& operator=(const Open&) = delete;
    ~Open();

   private:
    Memory& memory_;
  };

  Memory();

  void* allocate(std::size_t bytes);
  void free(void* data);
  // Poisons an allocation and limits it to `bytes`.
  void recycle(void* data, std::size_t bytes);

  bool overlaps(const void* data) const;
  bool holds(const void* data, std::size_t bytes) const;
  std::size_t used_bytes() const { return used_bytes_; }
  std::size_t allocations() const { return allocations_.size(); }

 private:
  struct Allocation {
    std::size_t bytes;
    std::size_t usable_bytes;
  };
  using Allocations = std::map<char*, Allocation>;

  Allocations::iterator checked(void* data);
  void poison(Allocations::iterator allocation, std::size_t usable_bytes);

  char* base_;
  Allocations allocations_;
  std::size_t used_bytes_ = 0;
  std::size_t open_bytes_ = 0;
  int openers_ = 0;
};

}  // namespace gpumr::emulator
