// A view of bytes that works on the host and on the device, and Hadoop's words and lines in it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "gpumr/kernels/portable.hpp"

namespace gpumr {

// Bytes that someone else owns. Texts order as unsigned bytes, a prefix first.
class Text {
 public:
  static constexpr std::size_t npos = ~std::size_t{0};

  constexpr Text() = default;
  GPUMR_HD constexpr Text(const char* data, std::size_t size) : data_(data), size_(size) {}
  GPUMR_HD constexpr Text(const char* terminated) : data_(terminated) {
    while (terminated[size_] != '\0') ++size_;
  }
  constexpr Text(std::string_view view) : data_(view.data()), size_(view.size()) {}
  Text(const std::string& text) : data_(text.data()), size_(text.size()) {}

  GPUMR_HD constexpr const char* data() const { return data_; }
  GPUMR_HD constexpr std::size_t size() const { return size_; }
  GPUMR_HD constexpr bool empty() const { return size_ == 0; }
  GPUMR_HD constexpr const char* begin() const { return data_; }
  GPUMR_HD constexpr const char* end() const { return data_ + size_; }
  GPUMR_HD constexpr char operator[](std::size_t at) const { return data_[at]; }
  GPUMR_HD constexpr std::uint8_t byte(std::size_t at) const {
    return static_cast<std::uint8_t>(data_[at]);
  }

  // Both arguments are clamped to the text.
  GPUMR_HD constexpr Text substr(std::size_t at, std::size_t count = npos) const {
    if (at > size_) at = size_;
    return {data_ + at, count < size_ - at ? count : size_ - at};
  }
  GPUMR_HD constexpr std::size_t find(char wanted, std::size_t from = 0) const {
    for (; from < size_; ++from) {
      if (data_[from] == wanted) return from;
    }
    return npos;
  }
  GPUMR_HD constexpr std::size_t rfind(char wanted) const {
    for (std::size_t at = size_; at-- > 0;) {
      if (data_[at] == wanted) return at;
    }
    return npos;
  }
  GPUMR_HD constexpr bool starts_with(Text prefix) const {
    return substr(0, prefix.size_) == prefix;
  }

  // Negative, zero or positive.
  GPUMR_HD constexpr int compare(Text other) const {
#ifdef __CUDA_ARCH__
    for (std::size_t at = 0; at < size_ && at < other.size_; ++at) {
      if (byte(at) != other.byte(at)) return byte(at) - other.byte(at);
    }
    return static_cast<int>(size_ > other.size_) - static_cast<int>(size_ < other.size_);
#else
    return view().compare(other.view());
#endif
  }
  GPUMR_HD friend constexpr bool operator==(Text a, Text b) {
    return a.size_ == b.size_ && a.compare(b) == 0;
  }
  GPUMR_HD friend constexpr bool operator<(Text a, Text b) { return a.compare(b) < 0; }

  constexpr std::string_view view() const { return {data_, size_}; }
  std::string str() const { return std::string(view()); }

 private:
  const char* data_ = nullptr;
  std::size_t size_ = 0;
};

// Hadoop's word delimiters: space, tab, LF, CR and form feed.
GPUMR_HD constexpr bool is_space(char c) {
  constexpr std::uint64_t kSpaces = 0x1'0000'3600;
  const auto code = static_cast<std::uint8_t>(c);
  return code <= ' ' && (kSpaces >> code & 1) != 0;
}

GPUMR_HD constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }

GPUMR_HD constexpr char ascii_lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c;
}

}  // namespace gpumr
