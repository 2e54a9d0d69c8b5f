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
    for (const char* at = text.begin(); at < text.end();) at = fold_step<Scan>(at, text.end(), out);
    return out;
  }

 private:
  // The first bytes of the characters past ASCII that can have a case. U+3000 to U+9FFF have none.
  struct MayFold {
    template <class Bytes>
    GPUMR_HD GPUMR_INLINE auto operator()(Bytes c) const {
      return (Bytes(c - 0xC2) <= 0xE2 - 0xC2) | (Bytes(c - 0xEA) <= 0xF0 - 0xEA);
    }
  };

  // Copies a stride with its ASCII folded, and then overwrites the few other characters that
  // change. One that changes its size ends the step. Returns where to go on.
  template <class Scan>
  GPUMR_HD GPUMR_INLINE const char* fold_step(const char* at, const char* end, char*& out) const {
    const char* const stop = end - at > kLineStride ? at + kLineStride : end;
    char* const copy = out;
    out =
        Scan::copy(at, stop, out, [](auto c) { return decltype(c)(c - 'A') < 26 ? c | 0x20 : c; });
    std::uint64_t leads = Scan::bits_before(at, end, MayFold{});
    if constexpr (Scan::kHasVectors) {
      if (leads == 0) return stop;
      const std::uint64_t pairs = leads & Scan::bits(at, [](auto c) { return c < 0xE0; });
      leads = (leads ^ pairs) | Scan::pairs_in(tables.two_byte_folds.data(), at, pairs);
    }
    for (; leads != 0; leads &= leads - 1) {
      const char* const lead = at + lowest_bit(leads);
      // Invalid bytes decode to some character too, so only what would change needs checking.
      const CaseFold* const fold = tables.fold(decode_valid_utf8(lead).code);
      if (fold == nullptr) continue;
      const Utf8Char original = decode_utf8(Text(lead, end - lead), 0);
      if (!original.valid()) continue;
      char* const written =
          ByteScan::copy(fold->bytes, fold->bytes + fold->size, copy + (lead - at));
      if (fold->size != original.bytes || lead + original.bytes > stop) {
        out = written;
        return lead + original.bytes;
      }
    }
    return stop;
  }
};

}  // namespace gpumr
