// The pass for Unicode's full case folding. It leaves delimiters and invalid bytes as they are.
#pragma once

#include <cstddef>

#include "gpumr/kernels/text/split.hpp"
#include "gpumr/kernels/text/unicode_tables.hpp"

namespace gpumr {

struct FoldCase : TokenPass {
  UnicodeTables tables;

  GPUMR_HD std::size_t output_per_byte() const { return CaseFold::kMaxGrowth; }

  template <class Scan>
  GPUMR_HD char* run(Text text, void* /*scratch*/, char* out, Tally& /*tally*/) const {
    const char* const end = text.end();
    for (const char* at = text.begin(); at < end;) {
      const std::size_t ascii = Scan::template copy_until<kWordStride>(
          at, end, out, [](auto c) { return c >= 0x80; },
          [](auto c) { return decltype(c)(c - 'A') < 26 ? c | 0x20 : c; });
      at += ascii;
      out += ascii;
      while (at < end && static_cast<std::uint8_t>(*at) >= 0x80) {
        const Utf8Char next = decode_utf8(Text(at, end - at), 0);
        const CaseFold& fold = tables.fold(next.valid() ? next.code : 0);
        const char* const from = fold.size == 0 ? at : fold.bytes;
        out = Scan::copy(from, from + (fold.size == 0 ? next.bytes : fold.size), out);
        at += next.bytes;
      }
    }
    return out;
  }
};

}  // namespace gpumr
