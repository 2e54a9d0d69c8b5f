// Where input may be cut into blocks.
#pragma once

#include <cstddef>

#include "gpumr/kernels/limits.hpp"
#include "gpumr/kernels/text.hpp"

namespace gpumr {

struct CutRule {
  // Says whether a line may be cut before byte `at`, as a segmenter's is_cut (token_text.hpp) does.
  // Null keeps lines whole. Every line end is a cut anyway, and the middle of a CRLF never is.
  bool (*is_cut)(Text text, std::size_t at) = nullptr;
  // Cut at a line end wherever one is near, since a cut inside a line costs the caller something.
  bool prefer_line_ends = false;
  // More bytes than this without a cut, the delimiter aside, fail the job.
  std::size_t max_record_bytes = kMaxLineBytes;
  const char* record_name = "line";  // for that message
};

inline constexpr CutRule kCutAtLines{};
inline constexpr CutRule kCutAtWords{
    .is_cut = [](Text text, std::size_t at) { return is_space(text[at - 1]); },
    .max_record_bytes = kMaxKeyBytes,
    .record_name = "word"};

}  // namespace gpumr
