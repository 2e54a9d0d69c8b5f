// How text falls into tokens at delimiters. Each token ends at one, and CR and LF are always two.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/text/pass.hpp"

namespace gpumr {

struct Split {
  std::uint8_t delimiters[3] = {'\n', '\n', '\n'};
  bool keeps_empty = false;
  bool cr_ends_line = true;

  template <class Bytes>
  GPUMR_HD GPUMR_INLINE auto operator()(Bytes c) const {
    return IsLineEnd{}(c) | (c == delimiters[0]) | (c == delimiters[1]) | (c == delimiters[2]);
  }
};

inline constexpr Split kSplitAtWhitespace{.delimiters = {' ', '\t', '\f'}};
inline constexpr Split kSplitAtSpaces{.delimiters = {' ', ' ', ' '}, .keeps_empty = true};
inline constexpr Split kSplitAtLines{.keeps_empty = true};
inline constexpr Split kSplitSegments{.cr_ends_line = false};  // a segmenter's token text

// The base of passes that take tokens whole. Each of their fragments ends in a delimiter.
struct TokenPass : NoScratch {
  Split split;

  template <class Scan>
  GPUMR_HD std::size_t next_cut(Text text, std::size_t from, std::size_t limit) const {
    return cut_after<Scan>(split, text, from, limit);
  }
};

}  // namespace gpumr
