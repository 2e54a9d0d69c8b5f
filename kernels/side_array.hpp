// Read-only data that a job or a tokenizer carries to wherever it runs.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "gpumr/kernels/portable.hpp"

namespace gpumr {

// While `relocated` copies an object, each SideArray inside it, however deep, asks this where its
// bytes should be. That is how a job reaches the device without listing its members.
class Relocator {
 public:
  virtual ~Relocator() = default;

  // The copy points into the memory that `place` returned, so the host must not read through it.
  template <class T>
  T relocated(const T& object) {
    const std::unique_ptr<Relocator, Deactivate> scope(active() = this);
    return T(object);
  }

  static Relocator*& active() {
    static thread_local Relocator* relocator = nullptr;
    return relocator;
  }

  // Copies the bytes, aligns them to 16 and pads them with kPaddingBytes.
  virtual const void* place(const void* data, std::size_t bytes) = 0;

 private:
  struct Deactivate {
    void operator()(Relocator* /*relocator*/) const { active() = nullptr; }
  };
};

// An immutable array. Copies share the elements. Device code may read one but not copy it: pass it,
// and whatever holds it, by reference.
template <class T>
  requires std::is_trivially_copyable_v<T>
class SideArray {
 public:
  SideArray() = default;
  SideArray(std::vector<T> elements) {
    auto owned = std::make_shared<const std::vector<T>>(std::move(elements));
    data_ = owned->data();
    size_ = owned->size();
    owner_ = std::move(owned);
  }
  // Elements that `owner` keeps alive, or that are static.
  SideArray(std::span<const T> elements, std::shared_ptr<const void> owner)
      : data_(elements.data()), size_(elements.size()), owner_(std::move(owner)) {}

  SideArray(const SideArray& other) : data_(other.data_), size_(other.size_), owner_(other.owner_) {
    if (Relocator* relocator = Relocator::active(); relocator != nullptr && size_ > 0) {
      data_ = static_cast<const T*>(relocator->place(data_, size_ * sizeof(T)));
    }
  }
  SideArray(SideArray&&) noexcept = default;
  SideArray& operator=(const SideArray&) = default;
  SideArray& operator=(SideArray&&) noexcept = default;
  ~SideArray() = default;

  GPUMR_HD const T* data() const { return data_; }
  GPUMR_HD std::size_t size() const { return size_; }
  GPUMR_HD bool empty() const { return size_ == 0; }
  GPUMR_HD const T& operator[](std::size_t at) const { return data_[at]; }
  GPUMR_HD const T* begin() const { return data_; }
  GPUMR_HD const T* end() const { return data_ + size_; }

 private:
  const T* data_ = nullptr;
  std::size_t size_ = 0;
  std::shared_ptr<const void> owner_;
};

}  // namespace gpumr
