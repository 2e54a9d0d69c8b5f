#include "gpumr/host/streaming/line_buffer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "gpumr/host/base/error.hpp"

namespace gpumr::streaming {
namespace {

// Both leave the text in L2 while it is worked on.
constexpr std::size_t kPipeReadBytes = 128 * kKiB;
constexpr std::size_t kLeastBatchBytes = 32 * kKiB;
// Whoever takes a line copies it twice.
constexpr std::size_t kCopiesOfALine = 3;

}  // namespace

std::span<char> LineBuffer::room() {
  if (const std::size_t needed = kCopiesOfALine * (text_.size() + kPipeReadBytes);
      needed > memory_.bytes()) {
    if (text_.size() > kPipeReadBytes) budget_.make_room(needed - memory_.bytes());
    memory_.resize(needed);
  }
  text_.reserve(text_.size() + kPipeReadBytes);
  return {text_.end(), kPipeReadBytes};
}

void LineBuffer::filled(std::size_t bytes) {
  if (bytes == 0) return;
  char* const first = text_.end();
  if (std::exchange(after_cr_, false) && *first == '\n') std::memmove(first, first + 1, --bytes);
  text_.extend(bytes);
  if (text_.size() >= kLeastBatchBytes) pass_on_lines();
}

void LineBuffer::finish() {
  if (text_.empty()) return;
  if (!is_line_end(text_.view().back())) text_.push_back('\n');
  pass_on_lines();
}

void LineBuffer::pass_on_lines() {
  const char* first_end = std::find_if(text_.begin() + searched_, text_.end(), is_line_end);
  check_length(searched_ = first_end - text_.begin());
  if (searched_ == text_.size()) return;

  const std::size_t bytes = text_.view().find_last_of("\r\n") + 1;
  const bool ends_in_cr = text_[bytes - 1] == '\r';
  after_cr_ = ends_in_cr && bytes == text_.size();
  // A last CR is lent an LF.
  const char next = ends_in_cr ? std::exchange(text_.data()[bytes], '\n') : '\0';
  take_({text_.data(), bytes + (ends_in_cr ? 1 : 0)});
  if (ends_in_cr) text_.data()[bytes] = next;

  searched_ = text_.size() - bytes;
  if (bytes > 4 * kPipeReadBytes) {
    Buffer<char> rest;
    rest.append(text_.view().substr(bytes));
    text_ = std::move(rest);
    memory_.resize(0);
  } else {
    std::memmove(text_.data(), text_.data() + bytes, searched_);
    text_.resize(searched_);
  }
}

void LineBuffer::check_length(std::size_t bytes) const {
  if (bytes > kMaxLineBytes) {
    throw Error(fmt::format("{} is longer than the limit of {}; end each record with a newline",
                            what_, readable_size(kMaxLineBytes)));
  }
  budget_.require(bytes, MemoryBudget::kLongRecordShare, what_);
}

}  // namespace gpumr::streaming
