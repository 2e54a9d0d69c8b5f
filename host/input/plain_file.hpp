// A regular file that needs no decoding, which many threads read at once.
//
// Threads claim adjoining splits without reading anything. The two on either side of a Mark then
// work out the same cut from it, each from its own bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "gpumr/host/base/context.hpp"
#include "gpumr/host/input/cuts.hpp"
#include "gpumr/host/input/input_files.hpp"
#include "gpumr/host/input/stored_file.hpp"

namespace gpumr {

class PlainFile {
 public:
  // Stands for the first cut from `at` on; if line ends are preferred, for the first of those up to
  // `reach`, where there is one. Neither field ever falls along a file, so the cuts do not either.
  struct Mark {
    std::uint64_t at = 0;
    std::uint64_t reach = 0;
  };
  struct Split {
    Mark from;
    Mark to;
  };
  struct SplitText {
    Piece piece;                        // empty if no record starts in the split
    std::optional<std::uint64_t> tail;  // where the last record starts, if it was left out
  };

  // `text_begin` is the offset after any byte-order mark.
  PlainFile(StoredFile file, std::uint64_t text_begin, const InputFile& range, const CutRule& rule,
            Context& context);

  // The caller makes sure that one thread at a time calls these two.
  bool has_splits() const { return next_.at < end_; }
  Split claim(std::size_t room_bytes);

  SplitText read(const Split& split, std::span<char> room) const;
  Piece read_tail(std::uint64_t offset) const;

 private:
  std::uint64_t context_begin(std::uint64_t offset) const;
  std::uint64_t line_start(std::uint64_t from, std::uint64_t to) const;

  StoredFile file_;
  std::uint64_t text_begin_;
  const CutRule& rule_;
  Context& context_;
  Mark next_;
  std::uint64_t end_;
};

}  // namespace gpumr
