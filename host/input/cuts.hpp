// Finds where a CutRule lets text be cut.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "gpumr/host/input/cut_rule.hpp"
#include "gpumr/kernels/text/token_text.hpp"

namespace gpumr {

// Text of one file, from one cut to another. One more byte, for an LF, may be written after it.
struct Piece {
  std::span<char> text;
  std::uint64_t offset = 0;
  bool begins_mid_line = false;
  bool ends_file = false;
  std::shared_ptr<void> storage;  // holds `text`, unless that is in the room that the caller gave
};

// Both look at the positions `from` to `to`, inclusive. Each of these must have kCutContextBytes of
// `text` on either side, unless the file or a piece ends there: both ends of `text` count as cuts.
std::optional<std::size_t> first_cut(const CutRule& rule, Text text, std::size_t from,
                                     std::size_t to);
std::optional<std::size_t> last_cut(const CutRule& rule, Text text, std::size_t from,
                                    std::size_t to);

}  // namespace gpumr
