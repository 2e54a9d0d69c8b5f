#include "gpumr/host/streaming/part_lines.hpp"

#include <algorithm>

#include "gpumr/host/base/wide_copy.hpp"
#include "gpumr/host/streaming/wide_text.hpp"

namespace gpumr::streaming {
namespace {

constexpr std::size_t kPartWriteBytes = 128 * kKiB;

}  // namespace

void PartLines::add_record(Text key, Text value) {
  for (const Text piece : {key, Text(separator_), value, Text("\n")}) text_.append(piece);
  ++records_;
  if (text_.size() >= kPartWriteBytes) flush();
}

void PartLines::add_lines(Text lines, const LineFormat& format) {
  if (separator_.size() == 1 && format.separator == separator_ && format.key_fields == 1) {
    if (const std::size_t count = count_separated_lines(lines, separator_[0]); count > 0) {
      flush();
      records_ += count;
      return add_finished(lines.view());
    }
  }
  finder_.find(lines, [&](const Spans& some) { append(some, format); });
  if (text_.size() >= kPartWriteBytes) flush();
}

void PartLines::append(const Spans& some, const LineFormat& format) {
  const Spans lines = some;  // a store of bytes could change the original
  const bool swaps_one_byte = separator_.size() == 1 && format.separator.size() == 1;
  const char separator = separator_[0];
  text_.reserve(text_.size() + spanned_bytes(lines) + lines.size * (separator_.size() + 1));
  char* out = text_.end();
  for (std::size_t at = 0; at < lines.size; ++at) {
    const Text line = lines[at];
    const auto [key, value] = format.split(line);
    if (swaps_one_byte) {
      wide_copy(out, line.data(), line.size());
      out += key.size();
      *out++ = separator;
    } else {
      wide_copy(out, key.data(), key.size());
      out = std::ranges::copy(separator_, out + key.size()).out;
      wide_copy(out, value.data(), value.size());
    }
    out += value.size();
    *out++ = '\n';
  }
  text_.resize(out - text_.data());
  records_ += lines.size;
}

void PartLines::add_finished(std::string_view lines) {
  if (!writer_) writer_ = output_.open_part(part_);
  writer_->write(lines);
}

void PartLines::flush() {
  if (!text_.empty()) add_finished(text_.view());
  text_.clear();
  trim_buffer(text_);
}

std::uint64_t PartLines::close() {
  flush();
  if (writer_) writer_->close();
  return records_;
}

}  // namespace gpumr::streaming
