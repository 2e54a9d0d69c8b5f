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

// Walks the fields of one line.
template <class Scan>
class FieldCursor {
 public:
  // With no delimiter, fields are split as in awk.
  GPUMR_HD FieldCursor(const char* line, const char* end, Text delimiter)
      : line_(line), end_(end), delimiter_(delimiter), field_(line), field_end_(line) {}

  // Returns false if the line has no such field.
  GPUMR_HD GPUMR_INLINE bool seek(std::uint32_t number) {
    if (number < number_) {
      field_end_ = line_;
      number_ = 0;
    }
    for (; number_ < number; ++number_) {
      if (!(delimiter_.empty() ? next_between_blanks() : next_delimited())) return false;
    }
    return true;
  }
  GPUMR_HD char* copy_to(char* out) const { return Scan::copy(field_, field_end_, out); }

 private:
  GPUMR_HD GPUMR_INLINE bool next_between_blanks() {
    const char* const field = Scan::template find<kWordStride>(
        field_end_, end_, [](auto c) { return (c != ' ') & (c != '\t'); });
    if (field == end_) return false;
    field_ = field;
    field_end_ = Scan::template find<kWordStride>(field, end_,
                                                  [](auto c) { return (c == ' ') | (c == '\t'); });
    return true;
  }

  GPUMR_HD GPUMR_INLINE bool next_delimited() {
    if (number_ > 0 && field_end_ == end_) return false;
    field_ = number_ > 0 ? field_end_ + delimiter_.size() : line_;
    const auto is_lead = [lead = delimiter_.byte(0)](auto c) { return c == lead; };
    for (const char* from = field_;; from = field_end_ + 1) {
      field_end_ = Scan::template find<kWordStride>(from, end_, is_lead);
      if (delimiter_.size() == 1 || field_end_ == end_) return true;
      if (Text(field_end_, end_ - field_end_).starts_with(delimiter_)) return true;
    }
  }

  const char* line_;
  const char* end_;
  Text delimiter_;
  const char* field_;
  const char* field_end_;
  std::uint32_t number_ = 0;
};

struct PickFields : LinePass, NoScratch {
  SideArray<FieldRange> ranges;  // in the order of the output
  SideArray<char> delimiter;
  std::size_t repeats = 1;  // no field is in more ranges than this

  GPUMR_HD std::size_t output_per_byte() const { return repeats; }

  template <class Scan>
  GPUMR_HD char* run(Text text, void* /*scratch*/, char* out, Tally& tally) const {
    for (const char* line = text.begin(); line < text.end();) {
      const char* const line_end = Scan::find(line, text.end(), IsLineEnd{});
      if (char* const picked = pick<Scan>(line, line_end, out)) {
        out = picked;
      } else {
        tally.count(LineKind::too_few_fields);
      }
      line = after_delimiter(line_end, text.end());
    }
    return out;
  }

 private:
  // Returns null if the line has too few fields.
  template <class Scan>
  GPUMR_HD GPUMR_INLINE char* pick(const char* line, const char* end, char* out) const {
    FieldCursor<Scan> cursor(line, end, Text(delimiter.data(), delimiter.size()));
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
