// The pass that makes token text with a segmenter (token_text.hpp).
#pragma once

#include <cstddef>

#include "gpumr/kernels/text/pass.hpp"

namespace gpumr {

// A segmenter's `segment` may be a template on the Scan.
template <class Segmenter>
struct Segmenting {
  Segmenter segmenter;
  bool validates = true;  // false if an earlier pass has

  GPUMR_HD std::size_t output_per_byte() const { return Segmenter::kOutputPerByte; }
  GPUMR_HD static std::size_t scratch_bytes(std::size_t text_bytes) {
    return text_bytes * Segmenter::kScratchPerByte;
  }

  template <class Scan>
  GPUMR_HD std::size_t next_cut(Text text, std::size_t from, std::size_t limit) const {
    return Scan::first_where(from, limit,
                             [&](std::size_t at) { return segmenter.is_cut(text, at); });
  }

  template <class Scan>
  GPUMR_HD char* run(Text text, void* scratch, char* out, Tally& tally) const {
    if (validates) {
      const char* const invalid = Scan::find_invalid_utf8(text.begin(), text.end());
      if (invalid != text.end()) {
        tally.fail(Fault::invalid_utf8, invalid);
        return out;
      }
    }
    if constexpr (requires { &Segmenter::segment; }) {
      return segmenter.segment(text, scratch, out);
    } else {
      return segmenter.template segment<Scan>(text, scratch, out);
    }
  }
};

}  // namespace gpumr
