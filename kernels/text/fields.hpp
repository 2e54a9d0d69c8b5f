// The pass that cuts each line down to some of its fields.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/side_array.hpp"
#include "gpumr/kernels/text/pass.hpp"

namespace gpumr {

// Fields count from 1.
struct FieldRange {
  static constexpr std::uint32_t kToLineEnd = 0xFFFF'FFFF;

  std::uint32_t first;
  std::uint32_t last;
};

// Walks the fields of one line, by a bit for each place where one starts or ends. With `kAsAwk`
// they lie between blanks, and otherwise between delimiters.
template <class Scan, bool kAsAwk>
class FieldCursor {
 public:
  GPUMR_HD GPUMR_INLINE FieldCursor(const char* line, const char* end, Text delimiter)
      : line_(line), end_(end), delimiter_(delimiter) {
    rewind();
  }

  // Returns false if the line has no such field.
  GPUMR_HD GPUMR_INLINE bool seek(std::uint32_t number) {
    if (number < number_) rewind();
    for (; number_ < number; ++number_) {
      if (!next_field()) return false;
    }
    return true;
  }
  GPUMR_HD GPUMR_INLINE char* copy_to(char* out) const {
    return Scan::copy(field_, field_end_, out);
  }

 private:
  GPUMR_HD GPUMR_INLINE void rewind() {
    number_ = 0;
    in_field_ = 0;
    look_at(line_);
  }

  GPUMR_HD GPUMR_INLINE void look_at(const char* window) {
    window_ = window;
    if constexpr (kAsAwk) {
      const std::uint64_t filled =
          Scan::bits_before(window, end_, [](auto c) { return (c != ' ') & (c != '\t'); });
      edges_ = filled ^ (filled << 1 | in_field_);
      in_field_ = filled >> (kLineStride - 1);
    } else {
      edges_ = Scan::bits_before(window, end_,
                                 [lead = delimiter_.byte(0)](auto c) { return c == lead; });
    }
  }

  // The line's end if there is no other.
  GPUMR_HD GPUMR_INLINE const char* next_edge() {
    while (edges_ == 0) {
      if (end_ - window_ <= kLineStride) return end_;
      look_at(window_ + kLineStride);
    }
    const char* const edge = window_ + lowest_bit(edges_);
    edges_ &= edges_ - 1;
    return edge;
  }

  GPUMR_HD GPUMR_INLINE bool next_field() {
    if constexpr (kAsAwk) {
      const char* const field = next_edge();
      if (field == end_) return false;
      field_ = field;
      field_end_ = next_edge();
    } else {
      if (number_ > 0 && field_end_ == end_) return false;
      field_ = number_ > 0 ? field_end_ + delimiter_.size() : line_;
      do {
        field_end_ = next_edge();
      } while (delimiter_.size() > 1 && field_end_ != end_ &&
               !Text(field_end_, end_ - field_end_).starts_with(delimiter_));
    }
    return true;
  }

  const char* line_;
  const char* end_;
  Text delimiter_;
  const char* window_ = nullptr;
  std::uint64_t edges_ = 0;     // that are still to come in the window
  std::uint64_t in_field_ = 0;  // 1 if the window ends inside a field
  const char* field_ = nullptr;
  const char* field_end_ = nullptr;
  std::uint32_t number_ = 0;
};

struct PickFields : LinePass, NoScratch {
  SideArray<FieldRange> ranges;  // in the order of the output
  SideArray<char> delimiter;
  std::size_t repeats = 1;  // no field is in more ranges than this

  GPUMR_HD std::size_t output_per_byte() const { return repeats; }

  template <class Scan>
  GPUMR_HD char* run(Text text, void* /*scratch*/, char* out, Tally& tally) const {
    return delimiter.empty() ? pick_all<Scan, true>(text, out, tally)
                             : pick_all<Scan, false>(text, out, tally);
  }

 private:
  template <class Scan, bool kAsAwk>
  GPUMR_HD GPUMR_INLINE char* pick_all(Text text, char* out, Tally& tally) const {
    const char* line = text.begin();
    Scan::for_each(text, IsLineEnd{}, [&](const char* line_end) {
      if (line_end < line) return;  // the LF of a CRLF
      if (char* const picked = pick<Scan, kAsAwk>(line, line_end, out)) {
        out = picked;
      } else {
        tally.count(LineKind::too_few_fields);
      }
      line = after_delimiter(line_end, text.end());
    });
    return out;
  }

  // Returns null if the line has too few fields.
  template <class Scan, bool kAsAwk>
  GPUMR_HD GPUMR_INLINE char* pick(const char* line, const char* end, char* out) const {
    FieldCursor<Scan, kAsAwk> cursor(line, end, Text(delimiter.data(), delimiter.size()));
    for (const FieldRange range : ranges) {
      for (std::uint32_t number = range.first; number <= range.last; ++number) {
        if (!cursor.seek(number)) {
          if (number > range.first && range.last == FieldRange::kToLineEnd) break;
          return nullptr;
        }
        out = cursor.copy_to(out);
        *out++ = ' ';
      }
    }
    out[-1] = '\n';
    return out;
  }
};

}  // namespace gpumr
