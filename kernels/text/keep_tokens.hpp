// The pass that splits text into token text, without its stop words and short tokens.
#pragma once

#include <cstddef>

#include "gpumr/kernels/text/split.hpp"
#include "gpumr/kernels/text/token_text.hpp"
#include "gpumr/kernels/text_map.hpp"

namespace gpumr {

struct KeepTokens : TokenPass {
  TextSet stopwords;
  std::size_t min_length = 0;  // in characters; a byte that is not UTF-8 counts as one

  GPUMR_HD std::size_t output_per_byte() const { return 2; }
  GPUMR_HD bool filters() const { return min_length > 0 || !stopwords.empty(); }

  template <class Scan>
  GPUMR_HD char* run(Text text, void* /*scratch*/, char* out, Tally& /*tally*/) const {
    if constexpr (Scan::kHasVectors) {
      if (split.keeps_empty && !filters()) return keep_all<Scan>(text, out);
    }
    // Copies, since the compiler must assume that writing text changes any member.
    const Split rule = split;
    const bool filtered = filters();
    const char* start = text.begin();
    bool after_cr = false;
    Scan::for_each(text, rule, [&](const char* end) {
      const bool is_lf = *end == '\n';
      const bool is_cr = *end == '\r';
      bool keep = (end != start) | (rule.keeps_empty & !(after_cr & is_lf));
      if (filtered && keep) keep = passes(Text(start, end - start));
      // Everything is written and only some of it kept, which spares a CPU the branches.
      char* const token_end = Scan::copy(start, end, out);
      *token_end = kTokenEnd;
      out += (token_end + 1 - out) * keep;
      *out = kLineEnd;
      out += is_lf | (is_cr & rule.cr_ends_line);
      start = end + 1;
      after_cr = is_cr;
    });
    return out;
  }

 private:
  // Every delimiter within a line then ends a token, so vectors can rewrite whole lines.
  template <class Scan>
  GPUMR_INLINE char* keep_all(Text text, char* out) const {
    const auto end_tokens = [rule = split](auto c) {
      return rule(c) ? decltype(c){} + kTokenEnd : c;
    };
    const char* line = text.begin();
    Scan::for_each(text, IsLineEnd{}, [&](const char* end) {
      if (end < line) return;  // the LF of a CRLF
      out = Scan::copy(line, end + 1, out, end_tokens);
      *out++ = kLineEnd;
      line = after_delimiter(end, text.end());
    });
    return Scan::copy(line, text.end(), out, end_tokens);
  }

  GPUMR_HD GPUMR_INLINE bool passes(Text token) const {
    return is_long_enough(token) && !stopwords.contains<true>(token);
  }

  GPUMR_HD GPUMR_INLINE bool is_long_enough(Text token) const {
    if (token.size() < min_length) return false;
    std::size_t at = 0;
    for (std::size_t length = 0; length < min_length; ++length) {
      if (at == token.size()) return false;
      at += decode_utf8(token, at).bytes;
    }
    return true;
  }
};

}  // namespace gpumr
