// The pass that refuses or drops lines that are not UTF-8.
#pragma once

#include "gpumr/kernels/text/pass.hpp"

namespace gpumr {

struct ValidLines : LinePass, NoScratch {
  bool skip_invalid = false;

  GPUMR_HD std::size_t output_per_byte() const { return 1; }

  template <class Scan>
  GPUMR_HD char* run(Text text, void* /*scratch*/, char* out, Tally& tally) const {
    const char* const end = text.end();
    for (const char* at = text.begin(); at < end;) {
      const char* const invalid = Scan::find_invalid_utf8(at, end);
      if (invalid == end) return copy_lines<Scan>(at, end, out);
      if (!skip_invalid) {
        tally.fail(Fault::invalid_utf8, invalid);
        break;
      }
      tally.count(LineKind::invalid);
      const char* line = invalid;
      while (line > at && !is_line_end(line[-1])) --line;
      out = copy_lines<Scan>(at, line, out);
      at = after_delimiter(Scan::find(invalid, end, IsLineEnd{}), end);
    }
    return out;
  }

 private:
  // A last CR becomes an LF, or it could pair up with an LF that follows a dropped line.
  template <class Scan>
  GPUMR_HD static char* copy_lines(const char* from, const char* end, char* out) {
    out = Scan::copy(from, end, out);
    if (from < end) out[-1] = '\n';
    return out;
  }
};

}  // namespace gpumr
