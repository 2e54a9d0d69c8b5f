// Lines of text, and how they divide into a key and a value.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "gpumr/host/base/buffer.hpp"
#include "gpumr/host/cpu/scanner.hpp"

namespace gpumr::streaming {

// Takes whole lines: padded, not empty, and ending in LF. CR and CRLF may end the others.
using TakeLines = std::function<void(Text lines)>;

class LineFinder {
 public:
  // Calls `take` with a few lines at a time.
  void find(Text lines, const std::function<void(const Spans&)>& take) {
    scanner_->find({.text = lines}, take);
  }

 private:
  std::unique_ptr<RecordFinder> scanner_ = make_scanner(Records::lines);
};

// From the start of the first line to the end of the last.
inline std::size_t spanned_bytes(const Spans& lines) {
  return lines.bounds[2 * lines.size - 1] - lines.bounds[0];
}

// Frees a buffer that a very long line has made large. Its contents may be lost.
inline void trim_buffer(Buffer<char>& buffer) {
  if (buffer.allocated_bytes() > 2 * kMiB) buffer = {};
}

// The size of the text if there is none.
GPUMR_INLINE std::size_t find_separator(std::string_view text, std::string_view separator,
                                        std::size_t from) {
  const std::size_t at =
      separator.size() == 1 ? text.find(separator[0], from) : text.find(separator, from);
  return std::min(at, text.size());
}

struct KeyValue {
  Text key;
  Text value;
};

struct LineFormat {
  std::string separator = "\t";
  int key_fields = 1;

  // With too few separators, the line is the key.
  GPUMR_INLINE KeyValue split(Text line) const {
    std::size_t at = find_separator(line.view(), separator, 0);
    for (int field = 1; field < key_fields && at < line.size(); ++field) {
      at = find_separator(line.view(), separator, at + separator.size());
    }
    return {{line.data(), at}, line.substr(at + separator.size())};
  }
};

}  // namespace gpumr::streaming
