#include "gpumr/host/input/byte_stream.hpp"

#include <algorithm>
#include <cstring>

namespace gpumr {
namespace {

constexpr std::size_t kPeekBytes = 64 * kKiB;

}  // namespace

std::string_view ByteStream::peek(std::size_t bytes) {
  while (held().size() < bytes && reader_) {
    const std::size_t kept = held().size();
    if (kept > 0) std::memmove(held_.data(), held().data(), kept);
    next_ = 0;
    held_.resize(kept);
    const std::size_t room = std::max(bytes, kPeekBytes);
    held_.reserve(room);
    held_.extend(read({held_.end(), room - kept}));
  }
  return held();
}

std::size_t ByteStream::fill(std::span<char> into) {
  std::size_t filled = held().copy(into.data(), into.size());
  skip(filled);
  try {
    while (filled < into.size() && reader_) filled += read(into.subspan(filled));
  } catch (const DecoderMustWait&) {
    unread({into.data(), filled});
    throw;
  }
  return filled;
}

void ByteStream::unread(std::string_view bytes) {
  if (bytes.size() <= next_) {
    next_ -= bytes.size();
    bytes.copy(held_.data() + next_, bytes.size());
    return;
  }
  Buffer<> joined;
  joined.reserve(bytes.size() + held().size());
  joined.append(bytes);
  joined.append(held());
  held_ = std::move(joined);
  next_ = 0;
}

std::size_t ByteStream::read(std::span<char> into) {
  const std::size_t bytes = reader_->read(into);
  if (bytes == 0) reader_.reset();
  return bytes;
}

}  // namespace gpumr
