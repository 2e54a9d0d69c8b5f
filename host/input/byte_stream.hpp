// Bytes that arrive in order, with a way to look ahead and to put bytes back.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "gpumr/host/base/buffer.hpp"

namespace gpumr {

// A decoder needs memory that other decoders hold. The call that throws this loses no bytes, and
// may be repeated once `bytes` of MemoryBudget::kDecoderShare are free.
struct DecoderMustWait {
  std::size_t bytes;
};

class ByteReader {
 public:
  virtual ~ByteReader() = default;

  // Gives at least one byte, or 0 at the end, after which it is not called again.
  virtual std::size_t read(std::span<char> into) = 0;
};

class ByteStream {
 public:
  explicit ByteStream(std::unique_ptr<ByteReader> reader) : reader_(std::move(reader)) {}

  // The next `bytes` or more, unless the stream ends first. Valid until the next peek or unread.
  std::string_view peek(std::size_t bytes);
  // Passes bytes that peek() has shown.
  void skip(std::size_t bytes) { next_ += bytes; }
  // Fills `into` unless the stream ends first. What is not held already goes there directly.
  std::size_t fill(std::span<char> into);
  void unread(std::string_view bytes);

 private:
  std::string_view held() const { return held_.view().substr(next_); }
  std::size_t read(std::span<char> into);

  std::unique_ptr<ByteReader> reader_;  // null after the end
  Buffer<> held_;
  std::size_t next_ = 0;
};

}  // namespace gpumr
