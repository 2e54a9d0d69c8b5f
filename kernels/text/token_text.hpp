// Token text: what a tokenizer's pass makes of a block, and what later passes rewrite.
//
// Each token is followed by kTokenEnd, and each line by kLineEnd. A token never holds either, since
// both end a line in the input. A CRLF may give two line ends: a line with no tokens has no effect.
//
// A segmenter is a struct, holding its tables in SideArrays, with these members:
//
//   static constexpr std::size_t kOutputPerByte;    the most token text for a byte of input
//   static constexpr std::size_t kScratchPerByte;   likewise for scratch; a multiple of 8
//   GPUMR_HD static bool is_cut(Text text, std::size_t at);
//   GPUMR_HD char* segment(Text text, void* scratch, char* out) const;
//
// `segment` takes valid, padded UTF-8 of any number of lines, and returns the end of what it wrote.
// It touches only `text.size()` times the constants above of `out` and of `scratch`, which is
// aligned to 8 and holds garbage, so that GPU threads can work on neighbouring fragments.
//
// `is_cut` says that segmenting the text before `at` and the text from `at` separately gives the
// same tokens, also if an LF is put after the first. It takes any bytes and any `at` from 1 to
// `text.size()`, reads at most kCutContextBytes on each side and within `text`, and holds after
// every LF.
#pragma once

#include <cstddef>

namespace gpumr {

inline constexpr char kTokenEnd = '\r';
inline constexpr char kLineEnd = '\n';
inline constexpr std::size_t kCutContextBytes = 16;

}  // namespace gpumr
