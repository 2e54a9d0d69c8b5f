// A pass rewrites text: it unescapes JSON, picks fields, segments, folds case or drops tokens.
//
// Text is cut into fragments, and each is rewritten alone, by a GPU thread or in a CPU's cache. A
// pass is a struct with these members:
//
//   std::size_t output_per_byte() const;
//   static std::size_t scratch_bytes(std::size_t text_bytes);
//   template <class Scan> std::size_t next_cut(Text text, std::size_t from, std::size_t limit)
//   const; template <class Scan> char* run(Text fragment, void* scratch, char* out, Tally&) const;
//
// `next_cut` returns the first place from `from`, which is at least 1, where a fragment may begin,
// or `limit` if there is none before it. `run` returns the end of what it wrote. The fragment from
// byte `a` to byte `b` owns the scratch from scratch_bytes(a) to scratch_bytes(b), aligned to 8.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/byte_job.hpp"
#include "gpumr/kernels/text/scan.hpp"

namespace gpumr {

// Lines that a job's summary tells of.
enum class LineKind : std::uint8_t { too_few_fields, without_json_field, with_json_field, invalid };
inline constexpr int kLineKinds = 4;

// What a pass met besides tokens. After a fault, its output means nothing.
struct Tally {
  std::uint32_t lines[kLineKinds] = {};
  Fault fault = Fault::none;
  const char* fault_at = nullptr;

  GPUMR_HD void count(LineKind kind) { ++lines[static_cast<int>(kind)]; }
  GPUMR_HD void fail(Fault cause, const char* at) {
    fault = cause;
    fault_at = at;
  }
};

// What follows the delimiter at `at`, taking a CRLF as one.
GPUMR_HD GPUMR_INLINE const char* after_delimiter(const char* at, const char* end) {
  return at + (at[0] == '\r' && at + 1 < end && at[1] == '\n' ? 2 : 1);
}

// `next_cut` for a pass that may be cut after any byte that passes `is_delimiter`.
template <class Scan, class Test>
GPUMR_HD std::size_t cut_after(const Test& is_delimiter, Text text, std::size_t from,
                               std::size_t limit) {
  const char* const stop = text.data() + limit;
  const char* at = Scan::find(text.data() + from - 1, stop, is_delimiter);
  if (at < stop) at = after_delimiter(at, text.end());
  return at < stop ? at - text.data() : limit;
}

// The base of passes that read lines whole. Each of their fragments ends in a line end.
struct LinePass {
  template <class Scan>
  GPUMR_HD std::size_t next_cut(Text text, std::size_t from, std::size_t limit) const {
    return cut_after<Scan>(IsLineEnd{}, text, from, limit);
  }
};

struct NoScratch {
  GPUMR_HD static std::size_t scratch_bytes(std::size_t /*text_bytes*/) { return 0; }
};

}  // namespace gpumr
