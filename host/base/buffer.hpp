// A growable array that leaves its elements uninitialised and is followed by kPaddingBytes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "gpumr/kernels/limits.hpp"

namespace gpumr {

// realloc() with `new_bytes` 0 for free(). Large blocks are mapped, so that growing copies nothing
// and freeing lowers the resident set at once. Throws std::bad_alloc.
void* resize_allocation(void* data, std::size_t old_bytes, std::size_t new_bytes);

template <class T = char>
  requires std::is_trivially_copyable_v<T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) { resize(size); }
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer() {
    if (data_ != nullptr) resize_allocation(data_, allocated_bytes(), 0);
  }

  T* data() { return data_; }
  const T* data() const { return data_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](std::size_t at) { return data_[at]; }
  const T& operator[](std::size_t at) const { return data_[at]; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  std::string_view view() const
    requires std::is_same_v<T, char>
  {
    return {data_, size_};
  }
  std::size_t allocated_bytes() const { return data_ == nullptr ? 0 : bytes_for(capacity_); }

  void clear() { size_ = 0; }
  void reserve(std::size_t capacity) {
    if (capacity <= capacity_ && data_ != nullptr) return;
    capacity = std::max(capacity, capacity_ + capacity_ / 2);
    data_ = static_cast<T*>(resize_allocation(data_, allocated_bytes(), bytes_for(capacity)));
    capacity_ = capacity;
  }
  void resize(std::size_t size) {
    reserve(size);
    size_ = size;
  }
  // Adds `count` elements and returns the first.
  T* extend(std::size_t count) {
    resize(size_ + count);
    return end() - count;
  }
  void push_back(const T& element) { *extend(1) = element; }
  void append(std::span<const T> elements) {
    std::copy(elements.begin(), elements.end(), extend(elements.size()));
  }

 private:
  static std::size_t bytes_for(std::size_t count) { return count * sizeof(T) + kPaddingBytes; }
  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace gpumr
